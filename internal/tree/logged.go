package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A short cut past Apply calls one of these between latching its leaf and editing
// it. If the log would make it wait, or refuses, they unlatch the leaf and return
// false: Apply then does the waiting, and reports the error.

// logPutWord logs that a key of the fixed layout gets a value.
func (t *Tree) logPutWord(leaf *page.Node, v page.Version, word int64, value []byte) bool {
	return t.log == nil || t.logWord(leaf, v, wal.Put, word, value)
}

// logRemove logs that the leaf's entry at index goes.
func (t *Tree) logRemove(leaf *page.Node, v page.Version, index int) bool {
	return t.log == nil || t.logKeyAt(leaf, v, index)
}

// takesWrites reports whether a write that logs nothing may go on. A file that is
// read-only, or has failed, refuses even that.
func (t *Tree) takesWrites() bool { return t.log == nil || t.log.Err() == nil }

func (t *Tree) logKeyAt(leaf *page.Node, v page.Version, index int) bool {
	if leaf.Kind == page.Fixed {
		return t.logWord(leaf, v, wal.Delete, leaf.Word(index), nil)
	}
	var space [page.MaxInlineKey + 8]byte
	return t.logRecord(leaf, v, wal.Delete, leaf.Key(t.table, index, space[:0]), nil)
}

func (t *Tree) logWord(leaf *page.Node, v page.Version, kind wal.Kind, word int64, value []byte) bool {
	var space [8]byte
	return t.logRecord(leaf, v, kind, entry.AppendWord(space[:0], word, int(t.layout.KeyWidth)), value)
}

func (t *Tree) logRecord(leaf *page.Node, v page.Version, kind wal.Kind, key, value []byte) bool {
	if t.log.TryAppend(kind, t.id, key, value) {
		return true
	}
	t.unlatch(leaf, v)
	return false
}
