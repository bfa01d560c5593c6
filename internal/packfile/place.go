package packfile

import "github.com/offheap-go/bbtree/internal/entry"

// A Place is where one entry lies, for reading it without a Walker.
type Place struct {
	leaf  block
	index int
	known int // how many bytes of the key that led here may be taken for the entry's
}

// At returns the place of the index-th entry, which must exist.
func (f *File) At(index int) Place { return Place{leaf: f.leafOf(index, nil), index: index} }

// First returns the place of the entry that a walk would start with, if there is one.
func (f *File) First(lo, hi *entry.Gap, backward bool) (p Place, ok bool) {
	p, left := f.enter(lo, hi, backward)
	return p, left > 0
}

// enter is First, and counts the walk's entries.
func (f *File) enter(lo, hi *entry.Gap, backward bool) (p Place, entries int) {
	from, to, near := 0, f.Len(), below
	if lo.Keyed() {
		from, near = f.locate(lo)
	} else if lo.Side == entry.End {
		from = to
	}
	if p.index = from; hi.Keyed() {
		var far hit
		if to, far = f.locate(hi); backward {
			near = far
		}
	} else if hi.Side == entry.Start {
		to = 0
	} else if backward {
		near = below
	}
	if from >= to {
		return p, 0
	}
	if backward {
		p.index = to - 1
	}
	if p.leaf = near.block; near.index>>slotBits != p.index>>slotBits {
		p.leaf = f.leafOf(p.index, nil)
	}
	// The entry after the hit shares no more with it than the key between them does.
	if !f.wordKeys && p.index >= near.index {
		p.known = max(near.matched, 0)
	}
	return p, to - from
}

// leafOf descends to the leaf of the index-th entry. It notes the branches on the
// way in path, unless that is nil.
func (f *File) leafOf(index int, path *[maxHeight]block) block {
	f.mustTrust(0, index>>slotBits)
	b := f.root
	for level := f.height - 1; level > 0; level-- {
		if path != nil {
			path[level] = b
		}
		b = f.child(b, f.payload(b), slotAt(level, index), level)
	}
	return b
}

// slotAt returns the slot that leads to the index-th entry, in its block of a level.
func slotAt(level, index int) int { return index >> (level * slotBits & 63) & (fanOut - 1) }

// Word returns the key at p as entry.Word has it, if keys are words.
func (f *File) Word(p Place) int64 {
	word := wordBlock{p.leaf}.word(slotAt(0, p.index)) << (uint(64-8*f.types.KeyWidth) & 63)
	f.mustBeOpen()
	return int64(word ^ 1<<63)
}

// Key builds in space the key at p. If First found p, near is the key of the gap
// that it started from.
func (f *File) Key(space []byte, p Place, near []byte) []byte {
	if f.wordKeys {
		return entry.AppendWord(space[:0], f.Word(p), f.types.KeyWidth)
	}
	key := f.frontKey(space, p.leaf, p.index, near[:min(p.known, len(near))])
	f.mustBeOpen()
	return key
}

// frontKey builds in space the key of the index-th entry. It goes back through
// the slots that have some of its bytes, from the leaf upward, until the bytes
// still missing are among those known.
func (f *File) frontKey(space []byte, leaf block, index int, known []byte) []byte {
	var path [maxHeight]block
	var sources [maxHeight]uint64
	path[0] = leaf
	level, missing := 0, entry.MaxKey+1
	for ; ; level++ {
		if sources[level], missing = (frontBlock{path[level]}).sources(slotAt(level, index), missing, len(known)); missing <= len(known) {
			break
		} else if level == f.height-1 {
			known = f.firstKey
			break
		} else if level == 0 {
			f.leafOf(index, &path)
		}
	}
	key := append(space[:0], known[:min(missing, len(known))]...)
	for ; level >= 0; level-- {
		key = frontBlock{path[level]}.advanceThrough(key, sources[level])
	}
	return key
}

// AppendValue appends the value at p to dst. It may overwrite dst's spare capacity.
func (f *File) AppendValue(dst []byte, p Place) []byte {
	dst = f.appendValue(dst, p.leaf, f.firstColumn(p.leaf), slotAt(0, p.index))
	f.mustBeOpen()
	return dst
}

// Numbers returns the key at p, as Word does, in a file that HasNumbers. It fills
// in value, which must be zeros of the values' width.
func (f *File) Numbers(p Place, value []byte) (key int64) {
	f.putNumbers(value, p.leaf, column{p.leaf.plus(wordBlock{p.leaf}.keysEnd())}, slotAt(0, p.index))
	return f.Word(p)
}
