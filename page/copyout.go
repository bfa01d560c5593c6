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
		b.Len, b.Words, b.Values = count, opened(b.Words, 0, count), opened(b.Values, 0, count*b.ValueWidth)
		n.gather(b.Words, b.Values, first, step)
		return Ref{}
	}
	b.KeyEnds, b.ValueEnds = slices.Grow(b.KeyEnds, count)[:count], slices.Grow(b.ValueEnds, count)[:count]
	var spilled Ref
	if b.Len = count; keysOnly {
		clear(b.ValueEnds)
	} else {
		spilled = n.copyOutValues(b, first, step)
	}
	b.KeyEnds, b.ValueEnds = b.KeyEnds[:b.Len], b.ValueEnds[:b.Len]
	b.Keys = n.appendKeys(table, b.Keys, b.KeyEnds, first, step)
	return spilled
}

// copyOutValues fills in a slotted batch's values, or shortens it to those before
// one that is spilled.
func (n *Node) copyOutValues(b *entry.Batch, i, step int) (spilled Ref) {
	offsets, values, ends := n.offsets(int(n.count)), b.Values, b.ValueEnds
	for k := range ends {
		end := offsets[(i+1)&63]
		value := n.openSpan(int(offsets[i&63]&OffsetMask)+tailLen(n.summaries[i&63]), int(end&OffsetMask))
		if end&spilledValue != 0 && len(value) == refSize {
			if spilled = refFrom(value); spilled.Head != 0 {
				b.Len = k
				break
			}
		}
		values = appendShort(values, value)
		ends[k], i = len(values), i+step
	}
	b.Values = values
	return spilled
}

// appendKeys appends as many slotted keys as there are ends to set.
func (n *Node) appendKeys(table *arena.Table, keys []byte, ends []int, i, step int) []byte {
	offsets, prefix := n.offsets(int(n.count)), n.Prefix()
	for k := range ends {
		summary, start := n.summaries[i&63], int(offsets[i&63]&OffsetMask)
		if suffixLen := int(uint8(summary)); suffixLen == SpilledKey {
			keys = n.KeyRef(i).Append(table, keys)
		} else {
			keys = entry.AppendWord(entry.AppendBlock(keys, prefix), summary, min(suffixLen, SummaryBytes))
			keys = entry.AppendBlock(keys, n.openSpan(start, start+max(suffixLen-SummaryBytes, 0)))
		}
		ends[k], i = len(keys), i+step
	}
	return keys
}

// openSpan is span with the rest of the slot as capacity, for entry.AppendBlock
// to read.
func (n *Node) openSpan(from, to int) []byte {
	end := min(uint(to), Size)
	return n.Bytes()[min(uint(from), end):end]
}

// appendShort spares the commonest width of value a call.
func appendShort(dst, value []byte) []byte {
	if len(value) == 8 {
		return binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(value))
	}
	return append(dst, value...)
}
