package page

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// CopyOut fills an empty batch with count entries of a leaf, from entry first in
// steps of 1 or -1. It stops before an entry whose value is spilled, and returns
// that value's chain.
func (n *Node) CopyOut(table *arena.Table, b *entry.Batch, first, step, count int, keysOnly bool) Ref {
	if n.Kind == Fixed {
		b.Len, b.Words, b.Values = count, opened(b.Words, 0, count), opened(b.Values, 0, count*b.ValueWidth)
		n.gather(b.Words, b.Values, first, step)
		return Ref{}
	}
	b.KeyEnds, b.ValueEnds = slices.Grow(b.KeyEnds, count)[:count], slices.Grow(b.ValueEnds, count)[:count]
	var spilled Ref
	if b.Len = count; keysOnly {
		clear(b.ValueEnds)
	} else if b.Values, b.Len = n.copyOutValues(b.Values, b.ValueEnds, first, step); b.Len < count {
		_, spilled = n.slottedValue(first + b.Len*step)
	}
	b.KeyEnds, b.ValueEnds = b.KeyEnds[:b.Len], b.ValueEnds[:b.Len]
	for done := 0; done < b.Len; done++ {
		if b.Keys, done = n.appendInlineKeys(b.Keys, b.KeyEnds, done, first+done*step, step); done < b.Len {
			b.Keys = n.Key(table, first+done*step, b.Keys)
			b.KeyEnds[done] = len(b.Keys)
		}
	}
	return spilled
}

// block is how many bytes are moved at once. Moving too many costs less than the
// branches on a length that is different every time.
const block = 32

// moveBlocks copies size bytes, and up to a block more.
//
// Safety: callers have made room at to. From starts within a slot and size is at
// most a block less than one, and the arena lets a slot's worth past any slot be read.
func moveBlocks(to, from unsafe.Pointer, size uintptr) {
	for at := uintptr(0); ; {
		to, from := (*[2][block / 2]byte)(unsafe.Add(to, at)), (*[2][block / 2]byte)(unsafe.Add(from, at))
		to[0] = from[0]
		to[1] = from[1]
		if at += block; at >= size {
			return
		}
	}
}

// copyOutValues copies as many slotted values as there are ends to set, and returns
// how many it did. It stops at one that is spilled, or makes no sense.
func (n *Node) copyOutValues(values []byte, ends []int, i, step int) (_ []byte, done int) {
	if cap(values) < Size+block {
		values = make([]byte, Size+block)
	}
	offsets, space, at := n.offsets(int(n.count)), unsafe.Pointer(unsafe.SliceData(values)), uintptr(0)
	for ; done < len(ends); done++ {
		end := uintptr(offsets[(i+1)&63])
		start := uintptr(offsets[i&63]&OffsetMask) + uintptr(tailLen(n.summaries[i&63]))
		if end > Size || start > end || at+end-start > bodySize {
			break
		}
		moveBlocks(unsafe.Add(space, at), unsafe.Add(unsafe.Pointer(n), start), end-start)
		at += end - start
		ends[done], i = int(at), i+step
	}
	return values[:at], done
}

// longestInline is what putInlineKey may write, whatever a slot holds.
const longestInline = 2*math.MaxUint8 + block

// appendInlineKeys appends slotted keys from entry i on, and sets their ends from
// number done on. It stops at one that is spilled, or when it lacks the room.
func (n *Node) appendInlineKeys(keys []byte, ends []int, done, i, step int) ([]byte, int) {
	prefix := n.Prefix()
	keys = slices.Grow(keys, (len(ends)-done)*(len(prefix)+SummaryBytes)+Size+longestInline)
	offsets, space := n.offsets(int(n.count)), unsafe.Pointer(unsafe.SliceData(keys))
	at, last := len(keys), cap(keys)-longestInline
	for ; done < len(ends); done++ {
		summary := n.summaries[i&63]
		if uint8(summary) == SpilledKey || at > last {
			break
		}
		moveBlocks(unsafe.Add(space, at), unsafe.Pointer(unsafe.SliceData(prefix)), uintptr(len(prefix)))
		at += len(prefix)
		n.putSuffix(unsafe.Add(space, at), summary, offsets[i&63])
		at += int(uint8(summary))
		ends[done], i = at, i+step
	}
	return keys[:at], done
}

// putSuffix writes what follows the prefix in a key, and up to a block more.
func (n *Node) putSuffix(to unsafe.Pointer, summary int64, offset uint16) {
	binary.BigEndian.PutUint64((*[8]byte)(to)[:], uint64(summary^math.MinInt64))
	moveBlocks(unsafe.Add(to, SummaryBytes), unsafe.Add(unsafe.Pointer(n), offset%Size), uintptr(max(uint8(summary), SummaryBytes)-SummaryBytes))
}

// A KeySpace is room enough for AppendKey to be quick with most keys.
type KeySpace [160]byte

// AppendKey is Key, but may scribble on the rest of dst's capacity.
func (n *Node) AppendKey(table *arena.Table, dst []byte, i int) []byte {
	summary, prefix := n.summaries[i&63], n.Prefix()
	end := len(dst) + len(prefix) + int(uint8(summary))
	if n.Kind != Slotted || uint8(summary) == SpilledKey || end+SummaryBytes+block > cap(dst) {
		return n.Key(table, i, dst)
	}
	to := unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), len(dst))
	moveBlocks(to, unsafe.Pointer(unsafe.SliceData(prefix)), uintptr(len(prefix)))
	n.putSuffix(unsafe.Add(to, len(prefix)), summary, n.offsets(int(n.count))[i&63])
	return dst[:end]
}

// openSpan is span with the rest of the slot as capacity, for entry.AppendBlock
// to read.
func (n *Node) openSpan(from, to int) []byte {
	end := min(uint(to), Size)
	return n.Bytes()[min(uint(from), end):end]
}

// Clone returns the chain's bytes in an allocation of their own. Unlike make, a
// Builder does not clear it first.
func (r Ref) Clone(table *arena.Table) []byte {
	var all strings.Builder
	all.Grow(int(r.Len))
	for _, piece := range r.Pieces(table) {
		all.Write(piece)
	}
	return unsafe.Slice(unsafe.StringData(all.String()), all.Len())
}
