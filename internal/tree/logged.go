package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/wal"
)

// putLogged is PutWord for a file. Whatever the log makes wait or refuses, Apply
// does again and reports.
func (t *Tree) putLogged(word int64, value []byte) (done bool) {
	if !t.log.Prompt() || t.last.Load() != 0 {
		return false
	}
	counter, added := t.enter(), 0
	leaf, version, index, found := findWord(t, word, nil)
	if !t.isFrozen(leaf) && (found || leaf.HasRoom()) && t.latch(leaf, version) {
		var key [8]byte
		_, err := t.log.Put(t.id, entry.AppendWord(key[:0], word, int(t.layout.KeyWidth)), value, wal.Ticket{})
		switch done = err == nil; {
		case !done:
			t.unlatch(leaf, version)
		case found:
			leaf.SetValue(index, value)
			leaf.Publish(version)
		default:
			added = 1
			leaf.InsertWord(index, word, value)
			leaf.Publish(version)
		}
	}
	t.leave(counter, added)
	return done
}
