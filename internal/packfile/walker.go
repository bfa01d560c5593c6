package packfile

import "github.com/offheap-go/bbtree/internal/entry"

// A Walker steps through a range of entries. The zero value is ready to be
// started, and a walker may be started again, on any file.
type Walker struct {
	// Key and Value are copies of the entry that Next stepped to. The next step
	// reuses their space.
	Key, Value []byte

	file    *File
	index   int // of the next entry
	left    int
	step    int  // 1 or -1
	placed  bool // the path leads to the entry before index
	path    [maxHeight]stop
	columns column // of the path's leaf
}

// A stop is a walker's place in one level.
type stop struct {
	block block
	key   []byte // of the slot, if keys are front-coded
}

// Start prepares to walk the entries between two gaps.
func (w *Walker) Start(f *File, lo, hi entry.Gap, backward bool) {
	from, to := f.Rank(lo), f.Rank(hi)
	w.file, w.index, w.left, w.step, w.placed = f, from, max(to-from, 0), 1, false
	if backward {
		w.index, w.step = to-1, -1
	}
}

// StartAt prepares to walk forward from the index-th entry. There is nothing
// to walk if the file has no such entry.
func (w *Walker) StartAt(f *File, index int) {
	w.file, w.index, w.left, w.step, w.placed = f, index, 0, 1, false
	if entries := f.Len(); index >= 0 && index < entries {
		w.left = entries - index
	}
}

// Stop ends the walk and lets go of the file.
func (w *Walker) Stop() { w.file, w.left = nil, 0 }

// Next steps to the next entry, and reports whether there was one.
func (w *Walker) Next() bool {
	f := w.file
	if w.left == 0 {
		if f != nil {
			f.mustBeOpen()
		}
		return false
	}
	w.follow()
	leaf, slot := &w.path[0], w.index%fanOut
	if f.wordKeys {
		w.Key = appendWord(w.Key[:0], wordBlock{leaf.block}.word(slot), f.types.KeyWidth)
	} else {
		w.Key = append(w.Key[:0], leaf.key...)
	}
	w.Value = f.appendValue(w.Value[:0], leaf.block, w.columns, slot)
	f.mustBeOpen()
	w.index += w.step
	w.left--
	return true
}

// follow moves the path to w.index: by one slot in the highest level where the
// two differ, and afresh below that.
func (w *Walker) follow() {
	f, level := w.file, 0
	if w.placed {
		for differ := w.index ^ (w.index - w.step); differ >= fanOut; differ >>= slotBits {
			level++
		}
		if !f.wordKeys {
			w.stepKey(level)
		}
		if level == 0 {
			return
		}
	} else {
		level = f.height
	}
	w.placed = false // in case a damaged block panics
	for level--; level >= 0; level-- {
		f.mustTrust(level, w.index>>((level+1)*slotBits))
		s := &w.path[level]
		if s.block = f.root; level+1 < f.height {
			s.block = f.descend(w.path[level+1].block, level+1, w.slot(level+1))
		}
		if !f.wordKeys {
			s.key = frontBlock{s.block}.rebuild(s.key, 0, w.firstKey(level), w.slot(level))
		}
	}
	w.columns, w.placed = f.firstColumn(w.path[0].block), true
}

func (w *Walker) stepKey(level int) {
	s, slot := &w.path[level], w.slot(level)
	if b := (frontBlock{s.block}); w.step > 0 {
		s.key = b.advance(s.key, slot)
	} else {
		s.key = b.rebuild(s.key, b.shared(slot+1), w.firstKey(level), slot)
	}
}

func (w *Walker) slot(level int) int { return w.index >> (level * slotBits) & (fanOut - 1) }

func (w *Walker) firstKey(level int) []byte {
	if level+1 == w.file.height {
		return w.file.firstKey
	}
	return w.path[level+1].key
}
