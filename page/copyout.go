package page

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// What is here reads past the end of a slot, by less than the slot's worth that
// the arena allows. Moving too many bytes costs less than the branches on a
// length that is different every time.

// CopyOut fills an empty batch with count entries of a leaf, from entry first in
// steps of 1 or -1. It stops before an entry whose value is spilled, and returns
// that value's chain.
func (n *Node) CopyOut(table *arena.Table, b *entry.Batch, first, step, count int, keysOnly bool) Ref {
	if n.Kind == Fixed {
		n.copyOutFixed(b, first, step, count)
		return Ref{}
	}
	reserve(&b.KeyEnds, count)
	reserve(&b.ValueEnds, count)
	for i := first; b.Len < count; i += step {
		if i += step * copyCells(n, b, i, step, count-b.Len, keysOnly); b.Len == count {
			break
		}
		value, spilled := n.slottedValue(i)
		if keysOnly {
			value = nil
		} else if spilled.Head != 0 {
			return spilled
		}
		// It may have stopped for lack of room, so make some for more like this one.
		left := count - b.Len
		b.Keys = n.Key(table, i, slices.Grow(b.Keys, left*(int(n.prefixLen)+int(uint8(n.summaries[i&63])))+keySlack))
		b.Values = append(slices.Grow(b.Values, left*len(value)+block), value...)
		b.EndEntry()
	}
	return Ref{}
}

// reserve makes room for some entries, and for a few if a short walk goes on.
func reserve[T any](s *[]T, room int) {
	if cap(*s)-len(*s) < room {
		*s = slices.Grow(*s, max(room, 16))
	}
}

const (
	// block is how many bytes are moved at once.
	block = 32
	// keySlack is the most that is scribbled on after a key. After a value, it is a block.
	keySlack = SummaryBytes + 2*block
)

// copyCellsGo adds up to count entries of a slotted leaf to a batch that has room
// for their ends, and returns how many it did. It stops at one that is spilled,
// makes no sense, or does not fit.
func copyCellsGo(n *Node, b *entry.Batch, i, step, count int, keysOnly bool) (done int) {
	offsets, prefix, keys, values := n.offsets(int(n.count)), n.Prefix(), b.Keys, b.Values
	keyEnds, valueEnds := b.KeyEnds[b.Len:][:count], b.ValueEnds[b.Len:][:count]
	for ; done < count; done++ {
		summary, start, end := n.summaries[i&63], int(offsets[i&63]&OffsetMask), int(offsets[(i+1)&63])
		valueAt := start + tailLen(summary)
		if keysOnly {
			end = valueAt
		}
		if uint8(summary) == SpilledKey || end > Size || end < valueAt ||
			cap(keys)-len(keys) < len(prefix)+int(uint8(summary))+keySlack || cap(values)-len(values) < end-valueAt+block {
			break
		}
		keys, values = n.appendKey(keys, prefix, summary, start), appendBlocks(values, n.address(valueAt), end-valueAt)
		keyEnds[done], valueEnds[done], i = len(keys), len(values), i+step
	}
	b.Len += done
	b.Keys, b.Values, b.KeyEnds, b.ValueEnds = keys, values, b.KeyEnds[:b.Len], b.ValueEnds[:b.Len]
	return done
}

func (n *Node) address(offset int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(n), offset) }

// appendBlocks appends size bytes of a slot, and scribbles on up to a block more.
//
// Safety: callers have made that much room in dst.
func appendBlocks(dst []byte, src unsafe.Pointer, size int) []byte {
	for at := 0; ; {
		to := (*[2][block / 2]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), len(dst)+at))
		from := (*[2][block / 2]byte)(unsafe.Add(src, at))
		to[0] = from[0]
		to[1] = from[1]
		if at += block; at >= size {
			return dst[:len(dst)+size]
		}
	}
}

// appendKey appends an inline key whose cell is at start, as appendBlocks does.
func (n *Node) appendKey(dst, prefix []byte, summary int64, start int) []byte {
	dst = appendBlocks(dst, unsafe.Pointer(unsafe.SliceData(prefix)), len(prefix))
	end := len(dst) + int(uint8(summary))
	binary.BigEndian.PutUint64(dst[len(dst):][:8], uint64(summary^math.MinInt64))
	return appendBlocks(dst[:len(dst)+SummaryBytes], n.address(start), max(int(uint8(summary))-SummaryBytes, 0))[:end]
}

// A KeySpace is room enough for AppendKey to be quick with most keys.
type KeySpace [192]byte

// AppendKey is Key, but may scribble on the rest of dst's capacity.
func (n *Node) AppendKey(table *arena.Table, dst []byte, i int) []byte {
	summary, prefix := n.summaries[i&63], n.Prefix()
	if n.Kind != Slotted || uint8(summary) == SpilledKey || cap(dst)-len(dst) < len(prefix)+int(uint8(summary))+keySlack {
		return n.Key(table, i, dst)
	}
	return n.appendKey(dst, prefix, summary, int(n.offsets(int(n.count))[i&63]%Size))
}
