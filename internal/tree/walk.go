package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A Walker copies a range's entries out, a batch at a time. It pins nothing:
// when its leaf has changed, it seeks past the last key that was used. It can
// be started again, and keeps its buffers.
type Walker struct {
	entry.Batch
	// Guard holds while the batch is still what the tree has after the first
	// entry of it.
	Guard page.Guard
	// With Gives, which starting a walk clears, a spilled value is not in its batch
	// of one but in Given, which is the caller's to keep.
	Gives bool
	Given []byte

	t        *Tree
	from, to limit // what is left of the range, in the order of the walk
	step     int   // 1, or -1 backward
	keysOnly bool

	placed   bool
	lastLeaf bool // the range ends in this leaf
	lo, hi   int  // the leaf's entries that are left
	siblings int  // after the leaf, that the range is known to reach
	ahead    int  // of those, how many have been prefetched
	path     path
}

// A limit is a target that owns its key.
type limit struct {
	key  []byte
	word int64
	side entry.Side
}

func (l *limit) set(t *Tree, g entry.Gap) {
	if l.side = g.Side; !g.Keyed() {
		return
	}
	if t.layout.Kind == page.Fixed {
		to := t.targetOf(&g)
		l.word, l.side = to.word, to.side
	} else {
		l.key = append(l.key[:0], g.Key...)
	}
}

func (l *limit) target() target { return target{&l.key, l.word, l.side} }

// Start readies a walk between two gaps. With keysOnly, every value is empty.
func (w *Walker) Start(t *Tree, lo, hi entry.Gap, backward, keysOnly bool) {
	w.t, w.keysOnly, w.placed, w.step, w.Gives = t, keysOnly, false, 1, false
	from, to := &w.from, &w.to
	if backward {
		from, to, w.step = to, from, -1
	}
	from.set(t, lo)
	to.set(t, hi)
	w.KeyWidth, w.ValueWidth = int(t.layout.KeyWidth), int(t.layout.ValueWidth)
	if keysOnly {
		w.ValueWidth = 0
	}
	w.Reset()
}

// Stop lets go of the tree, and of its nodes. Their addresses may be unmapped and
// become Go's heap, and the collector would then take them for bad pointers.
func (w *Walker) Stop() {
	w.t, w.Guard, w.Given = nil, page.Guard{}, nil
	for level := 0; level < len(w.path.steps) && w.path.steps[level].node != nil; level++ {
		w.path.steps[level].node = nil
	}
}

// Fill replaces the batch, of which the first used entries have been used, with
// up to most that follow them. An empty batch ends the walk.
func (w *Walker) Fill(used, most int) {
	if used > 0 {
		w.passEntry(used - 1)
	}
	w.placed = w.placed && used == w.Len && w.Guard.Holds()
	for tries := 0; w.reachEntries(most > 1); tries++ {
		w.Reset()
		if w.Given = nil; w.copyOut(min(most, w.hi-w.lo)) {
			return
		}
		w.placed = false
		backOff(tries)
	}
	w.Reset()
}

// Lend is Fill for a fixed tree, without the copy: it returns the next leaf, or nil,
// and a run of its entries from first up to end, in the order of the walk. Each must
// be read before Guard is asked, and used only if it holds. Pass must have
// been told the last key that was used, of the run before, which may be used up.
func (w *Walker) Lend(usedUp bool) (leaf *page.Node, first, end int) {
	w.placed = w.placed && usedUp && w.Guard.Holds()
	for tries := 0; w.reachEntries(true); tries++ {
		if w.placed = w.valid(); w.placed {
			if first, end, w.lo = w.lo, w.hi, w.hi; w.step < 0 {
				first, end = end-1, first-1
			}
			return w.leaf().node, first, end
		}
		backOff(tries)
	}
	return nil, 0, 0
}

// Count uses up the walk and returns how many entries it had.
func (w *Walker) Count() (count int) {
	for w.reachEntries(true) {
		w.Reset()
		w.leaf().node.CopyOut(w.t.table, &w.Batch, w.hi-1, 1, 1, true)
		if w.placed = w.valid(); w.placed {
			w.passEntry(0)
			count += w.hi - w.lo
			w.lo = w.hi
		}
	}
	return count
}

// Pass moves the start of the range past a key of a fixed tree.
func (w *Walker) Pass(word int64) {
	if w.from.word, w.from.side = word, entry.After; w.step < 0 {
		w.from.side = entry.Before
	}
}

// passEntry moves the start of the range past an entry of the batch.
func (w *Walker) passEntry(i int) {
	if len(w.Words) > 0 {
		w.Pass(w.Words[i])
	} else {
		w.from.key = append(w.from.key[:0], w.Key(i)...)
		w.Pass(0)
	}
}

func (w *Walker) leaf() *step { return &w.path.steps[0] }

func (w *Walker) parent() *step { return &w.path.steps[1] }

func (w *Walker) valid() bool { return w.t.Valid(w.leaf().node, w.leaf().version) }

// copyOut fills the batch with the leaf's next n entries, or fewer if one has a
// spilled value, and reports whether they are valid.
func (w *Walker) copyOut(n int) bool {
	leaf, first := w.leaf().node, w.lo
	if w.step < 0 {
		first = w.hi - 1
	}
	if ref := leaf.CopyOut(w.t.table, &w.Batch, first, w.step, n, w.keysOnly); ref.Head != 0 && w.Len == 0 {
		return w.copySpilled(first, ref)
	}
	w.consume()
	yield()
	return w.valid()
}

func (w *Walker) consume() {
	if w.step < 0 {
		w.hi -= w.Len
	} else {
		w.lo += w.Len
	}
}

// copySpilled makes a batch of one entry, whose value is in a chain.
func (w *Walker) copySpilled(index int, ref page.Ref) bool {
	leaf := w.leaf()
	w.Keys = leaf.node.Key(w.t.table, index, w.Keys)
	value, ok, outrun := &w.Values, false, false
	if w.Gives {
		value = &w.Given
	}
	*value, ok, outrun = w.t.copyChain(Place{leaf.node, leaf.version, index, true}, ref, *value)
	w.EndEntry()
	w.consume()
	if outrun {
		w.fillPinned()
	}
	return ok || outrun
}

// fillPinned takes the next entry from a snapshot. It seeks again, since the key
// that was next before need not be by now.
func (w *Walker) fillPinned() {
	live, pinned := w.t, w.t.pin()
	defer pinned.Close()
	w.t, w.placed = pinned, false
	w.Fill(0, 1)
	w.t, w.placed, w.Guard = live, false, blank.Guard(page.Stale)
}
