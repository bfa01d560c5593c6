package page

import (
	"bytes"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A Filler is a draft that grows only at its end, and so can tell in constant
// time whether it still fits one node.
type Filler struct {
	Draft
	capacity        int
	prefixLen, size int // of a slotted node with all the entries
}

// Push adds e after the last entry, and reports whether all of them fit one node.
func (f *Filler) Push(e *Entry) (fits bool) {
	at := f.Len()
	if f.Insert(at, e); at == 0 {
		f.capacity = f.layout.capacity()
	}
	if f.layout.Kind == Fixed {
		return at < f.capacity
	}
	if prefixLen := len(f.prefix(0, at+1)); at == 0 || prefixLen != f.prefixLen {
		f.prefixLen, f.size = prefixLen, f.used(0, at+1, prefixLen)
	} else {
		f.size += f.items[at].size(prefixLen)
	}
	return at < f.capacity && f.size <= Size
}

// PushRun goes on from entry i-1 of a batch, which was pushed last to a leaf, for
// as long as entries fit, need no chain and leave the prefix alone. It returns
// where it stopped.
func (f *Filler) PushRun(b *entry.Batch, i int) int {
	end := min(b.Len, i+f.capacity-f.Len())
	if f.layout.Kind == Fixed {
		f.words = append(f.words, b.Words[i:end]...)
		f.bytes = append(f.bytes, b.Values[i*b.ValueWidth:end*b.ValueWidth]...)
		return end
	}
	all, items, prefix := f.bytes, f.items, f.key(0)[:f.prefixLen]
	for ; i < end; i++ {
		key, value := b.Keys[b.KeyEnds[i-1]:b.KeyEnds[i]], b.Values[b.ValueEnds[i-1]:b.ValueEnds[i]]
		it := item{at: int32(len(all)), keyLen: int32(len(key)), valueLen: int32(len(value))}
		size := f.size + it.size(len(prefix))
		if size > Size || KeySpills(len(key)) || ValueSpills(len(key), len(value)) || !bytes.HasPrefix(key, prefix) {
			break
		}
		all, items, f.size = entry.AppendBlock(entry.AppendBlock(all, key), value), append(items, it), size
	}
	f.bytes, f.items, f.weights = all, items, f.weights[:0]
	return i
}
