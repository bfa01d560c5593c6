package page

import (
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
)

// Word returns the key of a pick from fixed strands.
func (b *Braid) Word(pick Pick) int64 { return b.Strands[pick%2].words[pick/2] }

// Gather appends the picked entries to a batch. With keysOnly, every value is empty.
func (b *Braid) Gather(batch *entry.Batch, keysOnly bool) {
	picks := b.Picks[:b.Picked]
	if len(picks) == 0 {
		return
	}
	if b.Strands[picks[0]%2].Leaf.Kind == Fixed {
		b.gatherWords(batch, picks)
	} else {
		b.gatherCells(batch, picks, keysOnly)
	}
	batch.Len += len(picks)
}

func (b *Braid) gatherWords(batch *entry.Batch, picks []Pick) {
	reserve(&batch.Words, len(picks))
	batch.Words = batch.Words[:batch.Len+len(picks)]
	words := batch.Words[batch.Len:]
	for k, pick := range picks {
		words[k] = b.Word(pick)
	}
	if width := batch.ValueWidth; width > 0 {
		reserve(&batch.Values, len(picks)*width+block)
		values := batch.Values
		for _, pick := range picks {
			values = appendBlocks(values, b.Strands[pick%2].Leaf.ValueAt(int(pick/2), uintptr(width)), width)
		}
		batch.Values = values
	}
}

func (b *Braid) gatherCells(batch *entry.Batch, picks []Pick, keysOnly bool) {
	reserve(&batch.KeyEnds, len(picks))
	reserve(&batch.ValueEnds, len(picks))
	batch.KeyEnds, batch.ValueEnds = batch.KeyEnds[:batch.Len+len(picks)], batch.ValueEnds[:batch.Len+len(picks)]
	keys, keyEnds := batch.Keys, batch.KeyEnds[batch.Len:]
	for k, pick := range picks {
		s, i := &b.Strands[pick%2], int(pick/2)
		if n, summary := s.Leaf, s.Leaf.summaries[i&63]; uint8(summary) == SpilledKey || cap(keys)-len(keys) < keyRoom {
			keys = n.Key(s.Table, i, slices.Grow(keys, keyRoom))
		} else {
			keys = n.appendKey(keys, n.Prefix(), summary, int(n.offsets(int(n.count))[i&63]&OffsetMask))
		}
		keyEnds[k] = len(keys)
	}
	values, valueEnds := batch.Values, batch.ValueEnds[batch.Len:]
	if batch.Keys = keys; keysOnly {
		clear(valueEnds)
		return
	}
	for k, pick := range picks {
		s := &b.Strands[pick%2]
		if value, spilled := s.Leaf.slottedValue(int(pick / 2)); spilled.Head != 0 {
			values = spilled.Append(s.Table, values)
		} else {
			values = appendBlocks(slices.Grow(values, valueRoom), unsafe.Pointer(unsafe.SliceData(value)), len(value))
		}
		valueEnds[k] = len(values)
	}
	batch.Values = values
}
