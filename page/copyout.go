package page

import (
	"encoding/binary"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// CopyOut fills an empty batch with count entries of a leaf, from entry first in
// steps of 1 or -1. It stops before an entry whose value is spilled, and returns
// that value's chain.
func (n *Node) CopyOut(table *arena.Table, b *entry.Batch, first, step, count int, keysOnly bool) Ref {
	if n.Kind == Fixed {
		n.copyOutFixed(b, first, step, count)
		return Ref{}
	}
	offsets, prefix := n.offsets(int(n.count)), n.Prefix()
	for i := first; b.Len < count; i += step {
		summary, start, end := n.summaries[i&63], int(offsets[i&63]&OffsetMask), offsets[(i+1)&63]
		valueAt := start + tailLen(summary)
		if !keysOnly {
			value := n.span(valueAt, int(end&OffsetMask))
			if end&spilledValue != 0 && len(value) == refSize && refFrom(value).Head != 0 {
				return refFrom(value)
			}
			b.Values = appendShort(b.Values, value)
		}
		if suffixLen := int(uint8(summary)); suffixLen == SpilledKey {
			b.Keys = n.KeyRef(i).Append(table, b.Keys)
		} else {
			b.Keys = entry.AppendWord(append(b.Keys, prefix...), summary, min(suffixLen, SummaryBytes))
			b.Keys = append(b.Keys, n.span(start, valueAt)...)
		}
		b.EndEntry()
	}
	return Ref{}
}

// appendShort spares the commonest width of value a call.
func appendShort(dst, value []byte) []byte {
	if len(value) == 8 {
		return binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(value))
	}
	return append(dst, value...)
}

func (n *Node) copyOutFixed(b *entry.Batch, first, step, count int) {
	b.Len = count
	if step < 0 {
		first -= count - 1
	}
	end := min(uint(first+count), maxFixedEntries)
	b.Words = append(b.Words, n.summaries[min(uint(first), end):end]...)
	at, width := int(n.valuesAt), b.ValueWidth
	if step > 0 {
		b.Values = append(b.Values, n.span(at+first*width, at+(first+count)*width)...)
		return
	}
	slices.Reverse(b.Words)
	for i := first + count; width > 0 && i > first; i-- {
		b.Values = appendShort(b.Values, n.span(at+(i-1)*width, at+i*width))
	}
}
