package packfile

import (
	"slices"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A Walker copies a range's entries out, a batch at a time with Fill or singly
// with Next. The zero value is ready to be started, and a walker may be started
// again, on any file.
type Walker struct {
	Batch entry.Batch

	// KeysOnly makes every value empty. Starting a walk clears it.
	KeysOnly bool

	// Key and Value are the entry that Next stepped to, in space that later
	// steps reuse.
	Key, Value []byte

	file     *File
	next     Place // of the batch's first entry; its leaf is nil if still to be found
	left     int   // entries from there on
	backward bool
	stepped  int // entries of the batch that Next has used

	known    []byte // the start of a key, as frontKey takes it
	knownFor int    // the index of that key
	spare    []byte // for keys in ascending order, when walking backward
	numbers  [fanOut + widenLanes]int64
}

// batchBytes is about the most that a batch of more than one entry holds, in
// keys that share a long prefix and in values.
const batchBytes = 16 << 10

// Start prepares to walk the entries between two gaps.
func (w *Walker) Start(f *File, lo, hi entry.Gap, backward bool) {
	next, left := f.enter(&lo, &hi, backward)
	if w.start(f, next, left, backward); next.known > 0 {
		if backward {
			lo = hi
		}
		w.known = append(w.known, lo.Key[:min(next.known, len(lo.Key))]...)
	}
}

// StartAt prepares to walk forward from the index-th entry. There is nothing
// to walk if the file has no such entry.
func (w *Walker) StartAt(f *File, index int) {
	left := f.Len() - index
	if index < 0 {
		left = 0
	}
	w.start(f, Place{index: index}, left, false)
}

func (w *Walker) start(f *File, next Place, left int, backward bool) {
	w.file, w.next, w.left, w.backward = f, next, left, backward
	w.known, w.knownFor = w.known[:0], next.index
	w.KeysOnly, w.stepped = false, 0
	w.Batch.Reset()
}

// Stop lets go of the file.
func (w *Walker) Stop() { w.file, w.next = nil, Place{} }

// Next steps to the next entry, and reports whether there was one.
func (w *Walker) Next() bool {
	if w.file == nil {
		return false
	}
	if used := w.stepped; used == w.Batch.Len {
		// Batches grow, so that a walk which ends early decodes little in vain.
		w.stepped = 0
		if w.Fill(used, 8*used+1); w.Batch.Len == 0 {
			return false
		}
	}
	w.file.mustBeOpen()
	w.Key, w.Value = w.Batch.Key(w.stepped), w.Batch.Value(w.stepped)
	w.stepped++
	return true
}

// Fill replaces the batch, of which the first used entries have been used, with
// up to most that follow them. An empty batch ends the walk.
func (w *Walker) Fill(used, most int) {
	before := w.next.index
	if w.left -= used; w.backward {
		w.next.index -= used
	} else {
		w.next.index += used
	}
	if w.next.index>>slotBits != before>>slotBits {
		w.next.leaf = block{}
	}
	w.Batch.Reset()
	if w.left > 0 {
		w.file.mustBeOpen()
		w.decode(min(most, w.left))
	}
	w.file.mustBeOpen()
}

// decode fills the batch with up to n entries, all from one leaf.
func (w *Walker) decode(n int) {
	f, b := w.file, &w.Batch
	if w.next.leaf.p == nil {
		w.next.leaf = f.leafOf(w.next.index, nil)
	}
	leaf, r := w.next.leaf, run{first: slotAt(0, w.next.index), backward: w.backward}
	if r.len = min(n, fanOut-r.first); r.backward {
		r.len = min(n, r.first+1)
	}
	if top := (frontBlock{leaf}).top(); !f.wordKeys && r.len*top > batchBytes {
		r.len = 1 + batchBytes/(top+1)
	}

	b.KeyWidth, b.ValueWidth = f.types.KeyWidth, f.numbersWidth
	switch {
	case w.KeysOnly:
		b.ValueWidth = 0
	case f.numbersWidth == Variable:
		r.len = w.unpackValues(leaf, r)
	case r.len == 1:
		b.Values = f.appendValue(b.Values, leaf, f.firstColumn(leaf), r.first)
	default:
		b.Values = w.unpackNumbers(b.Values, leaf, r)
	}
	if b.Len = r.len; f.wordKeys {
		w.decodeWords(wordBlock{leaf}, r)
	} else {
		w.decodeFrontKeys(frontBlock{leaf}, r)
	}
}

func (w *Walker) decodeWords(leaf wordBlock, r run) {
	b := &w.Batch
	if r.len == 1 {
		b.Words = append(b.Words, w.file.Word(w.next))
	} else {
		b.Words = w.file.unpackWords(b.Words, leaf, r)
	}
	if b.ValueWidth != Variable {
		return
	}
	keys, ends := b.Keys, b.KeyEnds
	for _, word := range b.Words {
		keys = entry.AppendWord(keys, word, b.KeyWidth)
		ends = append(ends, len(keys))
	}
	b.Keys, b.KeyEnds, b.Words = keys, ends, b.Words[:0]
}

func (w *Walker) decodeFrontKeys(leaf frontBlock, r run) {
	f, b := w.file, &w.Batch
	lowest := w.next.index - r.first + r.lowest()
	if w.knownFor != lowest {
		w.known = w.known[:0]
	}
	b.KeyEnds = slices.Grow(b.KeyEnds, r.len)[:r.len]
	if !r.backward || r.len == 1 {
		b.Keys = f.unpackFrontKeys(f.frontKey(b.Keys, leaf.block, lowest, w.known), b.KeyEnds, leaf, r.first)
	} else {
		var ends [fanOut + 1]int
		w.spare = f.unpackFrontKeys(f.frontKey(w.spare, leaf.block, lowest, w.known), ends[1:r.len+1], leaf, r.lowest())
		keys := b.Keys
		for i := range b.KeyEnds {
			keys = entry.AppendBlock(keys, w.spare[ends[r.len-1-i]:ends[r.len-i]])
			b.KeyEnds[i] = len(keys)
		}
		b.Keys = keys
	}
	if !r.backward {
		w.known, w.knownFor = append(w.known[:0], b.Key(r.len-1)...), lowest+r.len
	}
	if b.ValueWidth != Variable {
		ends, width := slices.Grow(b.ValueEnds, r.len)[:r.len], b.ValueWidth
		for i := range ends {
			ends[i] = (i + 1) * width
		}
		b.ValueEnds = ends
	}
}
