package page

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// This is how the entries that a braid has picked are copied out.

// Word returns the key of a pick from fixed strands.
func (b *Braid) Word(pick Pick) int64 { return b.Strands[pick%2].words[pick/2] }

func (b *Braid) appendWords(words []int64) []int64 {
	words = slices.Grow(words, b.Picked)[:len(words)+b.Picked]
	added := words[len(words)-b.Picked:]
	for k, pick := range b.Picks[:len(added)] {
		added[k] = b.Word(pick)
	}
	return words
}

// pickRoom is the most that copying an inline entry writes.
const pickRoom = SummaryBytes + maxInlineEntry + wideBlock

// putHead writes what the prefix and a summary have of a slotted key. It returns
// where the entry's cell goes, and how long the key is.
func (s *Strand) putHead(dst *[pickRoom]byte, summary int64) (cellAt, keyLen int) {
	prefixLen := int(uint8(len(s.prefix)))
	*(*[block]byte)(dst[:]) = *(*[block]byte)(unsafe.Pointer(unsafe.SliceData(s.prefix)))
	if prefixLen > block {
		copy(dst[:], s.prefix)
	}
	binary.BigEndian.PutUint64(dst[prefixLen:], uint64(summary^least))
	keyLen = prefixLen + int(uint8(summary))
	return keyLen - int(tailLens[uint8(summary)]), keyLen
}

// GatherKeys appends the picked keys to a batch, which gets no values.
func (b *Braid) GatherKeys(batch *entry.Batch) {
	picks := b.Picks[:b.Picked]
	if batch.Len += len(picks); len(picks) == 0 {
		return
	}
	if b.Strands[picks[0]%2].Leaf.Kind == Fixed {
		batch.Words = b.appendWords(batch.Words)
		return
	}
	batch.KeyEnds = slices.Grow(batch.KeyEnds, len(picks))[:batch.Len]
	keys, ends := batch.Keys, batch.KeyEnds[batch.Len-len(picks):]
	for k, pick := range picks {
		s, i := &b.Strands[pick%2], int(pick/2)&63
		if summary := s.Leaf.summaries[i]; uint8(summary) == SpilledKey || cap(keys)-len(keys) < pickRoom {
			keys = s.Leaf.Key(s.Table, i, slices.Grow(keys, pickRoom))
		} else {
			dst := (*[pickRoom]byte)(keys[len(keys):cap(keys)])
			cellAt, keyLen := s.putHead(dst, summary)
			moveWide(dst[cellAt:], s.cell(i)[:keyLen-cellAt])
			keys = keys[:len(keys)+keyLen]
		}
		ends[k] = len(keys)
	}
	batch.Keys = keys
}

// cell returns the cell of a slotted entry, in place.
func (s *Strand) cell(i int) []byte {
	return s.Leaf.Bytes()[s.offsets[i&63]&OffsetMask : s.offsets[(i+1)&63]&OffsetMask]
}

// A ChainCopier returns a copy of a chain, which may be in another arena.
type ChainCopier func(table *arena.Table, original Ref) (Ref, error)

// LoadPicks appends the picked entries to a draft of leaves, with copies of their chains.
func (d *Draft) LoadPicks(b *Braid, copyChain ChainCopier) error {
	if d.layout.Kind == Fixed {
		width := int(d.layout.ValueWidth)
		values := slices.Grow(d.bytes, b.Picked*width+block)
		for _, pick := range b.Picks[:b.Picked] {
			values = appendBlocks(values, b.Strands[pick%2].Leaf.ValueAt(int(pick/2), uintptr(width)), width)
		}
		d.words, d.bytes = b.appendWords(d.words), values
		return nil
	}
	d.weights = d.weights[:0]
	for _, pick := range b.Picks[:b.Picked] {
		s, i := &b.Strands[pick%2], int(pick/2)&63
		summary, at := s.Leaf.summaries[i], len(d.bytes)
		if uint8(summary) == SpilledKey || s.offsets[(i+1)&63]&spilledValue != 0 {
			if err := d.loadSpilled(s, i, copyChain); err != nil {
				return err
			}
			continue
		}
		reserve(&d.bytes, pickRoom)
		dst, cell := (*[pickRoom]byte)(d.bytes[at:cap(d.bytes)]), s.cell(i)
		cellAt, keyLen := s.putHead(dst, summary)
		moveWide(dst[cellAt:], cell)
		d.bytes = d.bytes[:at+cellAt+len(cell)]
		d.items = append(d.items, item{at: int32(at), keyLen: int32(keyLen), valueLen: int32(cellAt + len(cell) - keyLen)})
	}
	return nil
}

func (d *Draft) loadSpilled(s *Strand, i int, copyChain ChainCopier) (err error) {
	d.spare = s.Leaf.Key(s.Table, i, d.spare[:0])
	e := Entry{Key: d.spare, KeyRef: s.Leaf.KeyRef(i)}
	e.Value, e.ValueRef = s.Leaf.Value(i)
	for _, ref := range [...]*Ref{&e.KeyRef, &e.ValueRef} {
		if ref.Head != 0 && err == nil {
			*ref, err = copyChain(s.Table, *ref)
		}
	}
	d.Insert(d.Len(), &e)
	return err
}
