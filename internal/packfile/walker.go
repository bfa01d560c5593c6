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
	from, to int // indexes: what was left of the range before the batch
	backward bool
	stepped  int // entries of the batch that Next has used
	path     [maxHeight]stop
	spare    []byte // for keys in ascending order, when walking backward
}

// A stop is a walker's place in one level.
type stop struct {
	index int // of the block, in its level
	block block
	first []byte // the block's first key, if keys are front-coded
}

// batchBytes is about the most that a batch of more than one entry holds, in
// keys that share a long prefix and in values.
const batchBytes = 16 << 10

// Start prepares to walk the entries between two gaps.
func (w *Walker) Start(f *File, lo, hi entry.Gap, backward bool) {
	from, near := f.locate(lo)
	to, far := f.locate(hi)
	if w.start(f, from, to, backward); backward {
		near = far
	}
	// A leaf of words can be read without the path to it.
	if f.wordKeys && near.index >= 0 {
		w.path[0].index, w.path[0].block = near.index>>slotBits, near.block
	}
}

// StartAt prepares to walk forward from the index-th entry. There is nothing
// to walk if the file has no such entry.
func (w *Walker) StartAt(f *File, index int) {
	entries := f.Len()
	if index < 0 {
		index = entries
	}
	w.start(f, index, entries, false)
}

func (w *Walker) start(f *File, from, to int, backward bool) {
	w.file, w.from, w.to, w.backward = f, from, to, backward
	w.KeysOnly, w.stepped = false, 0
	w.Batch.Reset()
	for level := range f.height {
		w.path[level].index = -1
	}
}

// Stop lets go of the file.
func (w *Walker) Stop() {
	if w.file != nil {
		for level := range w.file.height {
			w.path[level].block = block{}
		}
	}
	w.file = nil
}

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
	if w.backward {
		w.to -= used
	} else {
		w.from += used
	}
	w.Batch.Reset()
	if w.from < w.to {
		w.file.mustBeOpen()
		w.decode(min(most, w.to-w.from))
	}
	w.file.mustBeOpen()
}

// decode fills the batch with up to n entries, all from one leaf.
func (w *Walker) decode(n int) {
	f, b := w.file, &w.Batch
	next, inLeaf := w.from, fanOut-w.from%fanOut
	if w.backward {
		next, inLeaf = w.to-1, (w.to-1)%fanOut+1
	}
	leaf := w.reach(next)
	if n = min(n, inLeaf); !f.wordKeys {
		n = min(n, 1+batchBytes/(frontBlock{leaf.block}.top()+1))
	}
	r := run{first: next % fanOut, len: n, backward: w.backward}

	b.KeyWidth, b.ValueWidth = f.types.KeyWidth, f.numbersWidth
	switch {
	case w.KeysOnly:
		b.ValueWidth = 0
	case f.numbersWidth != Variable:
		b.Values = f.appendNumbers(b.Values, leaf.block, r)
	default:
		r.len = w.decodeValues(leaf.block, r)
	}
	b.Len = r.len

	if f.wordKeys {
		b.Words = wordBlock{leaf.block}.appendWords(b.Words, r, b.KeyWidth)
		if b.ValueWidth != Variable {
			return
		}
		for _, word := range b.Words {
			b.Keys = entry.AppendWord(b.Keys, word, b.KeyWidth)
			b.KeyEnds = append(b.KeyEnds, len(b.Keys))
		}
		b.Words = b.Words[:0]
		return
	}
	w.decodeFrontKeys(leaf, r)
	for i := len(b.ValueEnds); i < r.len; i++ {
		b.ValueEnds = append(b.ValueEnds, (i+1)*b.ValueWidth)
	}
}

// A run is neighbouring slots of a block, in the order of a walk.
type run struct {
	first, len int
	backward   bool
}

func (r run) step() int {
	if r.backward {
		return -1
	}
	return 1
}

func (r run) lowest() int { return min(r.first, r.first+r.step()*(r.len-1)) }

// decodeValues returns how many of a run's values it has put in the batch.
func (w *Walker) decodeValues(leaf block, r run) int {
	f, b := w.file, &w.Batch
	columns := f.firstColumn(leaf)
	for i := 0; i < r.len && len(b.Values) < batchBytes; i++ {
		b.Values = f.appendValue(b.Values, leaf, columns, r.first+i*r.step())
		b.ValueEnds = append(b.ValueEnds, len(b.Values))
	}
	return len(b.ValueEnds)
}

func (w *Walker) decodeFrontKeys(leaf *stop, r run) {
	b := &w.Batch
	b.KeyEnds = slices.Grow(b.KeyEnds, r.len)[:r.len]
	if !r.backward {
		b.Keys = frontBlock{leaf.block}.decodeKeys(b.Keys, b.KeyEnds, r.first, leaf.first)
		return
	}
	var ends [fanOut + 1]int
	w.spare = frontBlock{leaf.block}.decodeKeys(w.spare, ends[1:r.len+1], r.lowest(), leaf.first)
	for i := range r.len {
		b.Keys = append(b.Keys, w.spare[ends[r.len-1-i]:ends[r.len-i]]...)
		b.KeyEnds[i] = len(b.Keys)
	}
}

// reach moves the path to the leaf that holds an entry.
func (w *Walker) reach(entry int) *stop {
	f := w.file
	for level := f.height - 1; w.path[0].index != entry>>slotBits; level-- {
		s, index := &w.path[level], entry>>((level+1)*slotBits)
		if s.index == index {
			continue
		}
		f.mustTrust(level, index)
		s.index = index
		if level == f.height-1 {
			s.block, s.first = f.root, append(s.first[:0], f.firstKey...)
			continue
		}
		parent := &w.path[level+1]
		s.block = f.child(hit{block: parent.block, payload: f.payload(parent.block), index: index}, level+1)
		if !f.wordKeys {
			s.first = frontBlock{parent.block}.keyAt(s.first, parent.first, index%fanOut)
		}
	}
	return &w.path[0]
}
