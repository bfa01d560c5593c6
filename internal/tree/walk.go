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

	t        *Tree
	from, to entry.Gap // what is left of the range, in the order of the walk
	backward bool
	keysOnly bool

	placed   bool
	lo, hi   int  // the leaf's entries that are left
	lastLeaf bool // the range ends in this leaf
	ahead    int  // siblings prefetched
	window   int  // siblings to prefetch
	path     path
}

// Start readies a walk between two gaps. With keysOnly, every value is empty.
func (w *Walker) Start(t *Tree, lo, hi entry.Gap, backward, keysOnly bool) {
	if backward {
		lo, hi = hi, lo
	}
	w.t, w.backward, w.keysOnly, w.placed = t, backward, keysOnly, false
	w.from.Key, w.from.Side = append(w.from.Key[:0], lo.Key...), lo.Side
	w.to.Key, w.to.Side = append(w.to.Key[:0], hi.Key...), hi.Side
	w.KeyWidth, w.ValueWidth = int(t.layout.KeyWidth), int(t.layout.ValueWidth)
	if keysOnly {
		w.ValueWidth = 0
	}
	w.Reset()
}

// Stop lets go of the tree.
func (w *Walker) Stop() { w.t, w.Guard = nil, page.Guard{} }

// Fill replaces the batch, of which the first used entries have been used, with
// up to most that follow them. An empty batch ends the walk.
func (w *Walker) Fill(used, most int) {
	if used > 0 {
		w.pass(w.Key(used - 1))
	}
	w.placed = w.placed && used == w.Len && w.Guard.Holds()
	for tries := 0; w.reachEntries(most > 1); tries++ {
		w.Reset()
		if w.copyOut(min(most, w.hi-w.lo)) {
			return
		}
		w.placed = false
		backOff(tries)
	}
	w.Reset()
}

// Lend is Fill for a fixed tree, without the copy: it returns the next leaf, or nil,
// and a run of its entries in the order of the walk. Each must be read before Guard
// is asked, and used only if it holds. Of the run before, that many were used,
// the last of them with that key.
func (w *Walker) Lend(used int, last int64) (leaf *page.Node, first, count int) {
	if used > 0 {
		w.from.Key = entry.AppendWord(w.from.Key[:0], last, w.KeyWidth)
		w.passKey()
	}
	w.placed = w.placed && used == w.Len && w.Guard.Holds()
	for tries := 0; w.reachEntries(true); tries++ {
		if w.placed = w.valid(); w.placed {
			if first, w.Len = w.lo, w.hi-w.lo; w.backward {
				first = w.hi - 1
			}
			w.consume()
			return w.leaf().node, first, w.Len
		}
		backOff(tries)
	}
	return nil, 0, 0
}

// Count uses up the walk and returns how many entries it had.
func (w *Walker) Count() (count int) {
	for w.reachEntries(true) {
		w.Keys = w.leaf().node.Key(w.t.table, w.hi-1, w.Keys[:0])
		if w.placed = w.valid(); w.placed {
			w.pass(w.Keys)
			count += w.hi - w.lo
			w.lo = w.hi
		}
	}
	return count
}

// pass moves the start of the range past key.
func (w *Walker) pass(key []byte) {
	w.from.Key = append(w.from.Key[:0], key...)
	w.passKey()
}

func (w *Walker) passKey() {
	if w.from.Side = entry.After; w.backward {
		w.from.Side = entry.Before
	}
}

func (w *Walker) leaf() *step { return &w.path.steps[0] }

func (w *Walker) valid() bool { return w.t.Valid(w.leaf().node, w.leaf().version) }

// reachEntries moves to a leaf that has entries left, and reports whether there
// is one. The end of the range is validated; the entries are not.
func (w *Walker) reachEntries(readAhead bool) bool {
	for tries := 0; ; {
		switch {
		case !w.placed:
			if w.t.empty() {
				return false
			}
			backOff(tries)
			tries++
			_, version, index := w.t.seek(w.from, &w.path)
			w.ahead, w.window, w.lastLeaf = 0, 1, false
			if readAhead && !w.to.Keyed() {
				w.readAhead() // while the first leaf is still on its way
			}
			w.enterLeaf(version, index)
		case w.lo < w.hi:
			if readAhead {
				w.readAhead()
			}
			return true
		case w.lastLeaf:
			if w.placed = w.valid(); w.placed {
				return false
			}
		default:
			w.crossLeaves()
		}
	}
}

// enterLeaf starts on the path's leaf, at the gap below entry index.
func (w *Walker) enterLeaf(version page.Version, index int) {
	t, leaf := w.t, w.leaf()
	leaf.version, w.placed = version, true
	if w.Guard = t.guard(leaf.node, version); t.counted && t.role == original || t.role == snapshot {
		w.Guard = t.WhileUnwritten()
	}
	count, end := leaf.node.Count(), 0
	if w.to.Keyed() {
		to := t.targetOf(&w.to)
		end = to.below(t.search(leaf.node, to))
	} else if w.to.Side == entry.End {
		end = count
	}
	if w.backward {
		w.lo, w.hi, w.lastLeaf = end, min(index, count), end > 0
	} else {
		w.lo, w.hi, w.lastLeaf = max(index, 0), end, end < count
	}
}

// WhileUnwritten returns the guard that holds until the next write to a tree with
// one writer. Its walks need more than a leaf's version, since a cut or a join
// moves leaves to another tree without touching them.
func (t *Tree) WhileUnwritten() page.Guard { return page.WhileUnchanged(&t.writes) }

// readAhead prefetches the siblings that follow the leaf. A leaf is used up
// sooner than the next can arrive from memory, so a walk that goes on reads
// further ahead.
func (w *Walker) readAhead() {
	const farthest = 4
	if w.lastLeaf || w.path.top < 2 { // a lower tree is cached
		return
	}
	parent := &w.path.steps[1]
	w.window = min(w.window+1, farthest)
	for ; w.ahead < w.window; w.ahead++ {
		if i := int(parent.index) + (w.ahead+1)*w.direction(); uint(i) < uint(parent.node.Count()) {
			w.t.node(parent.node.Edge(i).Child).Prefetch()
		}
	}
}

func (w *Walker) direction() int {
	if w.backward {
		return -1
	}
	return 1
}

// crossLeaves moves to the next leaf, through the lowest ancestor that has one.
func (w *Walker) crossLeaves() {
	t, p, left := w.t, &w.path, w.Guard
	for level := 1; level <= p.top; level++ {
		at := &p.steps[level]
		next := int(at.index) + w.direction()
		if uint(next) >= uint(at.node.Count()) {
			if w.placed = t.Valid(at.node, at.version); !w.placed {
				return
			}
			continue
		}
		at.index = int32(next)
		version, index := w.dropFrom(level)
		w.enterLeaf(version, index)
		if w.ahead--; w.ahead < 0 || level > 1 {
			w.ahead = 0
		}
		w.placed = left.Holds() // or a key may have come between the two leaves
		return
	}
	w.lastLeaf = true
}

// dropFrom follows the edge that the path has at a level, and then goes down to the
// nearest gap in the direction of the walk.
func (w *Walker) dropFrom(level int) (version page.Version, index int) {
	for t := w.t; ; level-- {
		at, child := &w.path.steps[level], &w.path.steps[level-1]
		child.slot = at.node.Edge(int(at.index)).Child
		child.node = t.node(child.slot)
		yield()
		if child.version = child.node.Version(); !at.node.Unchanged(at.version) {
			child.version = page.Stale
		}
		yield()
		if index = child.node.EndIndex(w.backward); level > 1 {
			child.index = int32(index)
		} else if w.backward {
			return child.version, index + 1
		} else {
			return child.version, 0
		}
	}
}

// copyOut fills the batch with the leaf's next n entries, or fewer if one has a
// spilled value, and reports whether they are valid.
func (w *Walker) copyOut(n int) bool {
	leaf, first := w.leaf().node, w.lo
	if w.backward {
		first = w.hi - 1
	}
	if ref := leaf.CopyOut(w.t.table, &w.Batch, first, w.direction(), n, w.keysOnly); ref.Head != 0 && w.Len == 0 {
		return w.copySpilled(first, ref)
	}
	w.consume()
	yield()
	return w.valid()
}

func (w *Walker) consume() {
	if w.backward {
		w.hi -= w.Len
	} else {
		w.lo += w.Len
	}
}

// copySpilled makes a batch of one entry, whose value is in a chain.
func (w *Walker) copySpilled(index int, ref page.Ref) bool {
	leaf := w.leaf()
	w.Keys = leaf.node.Key(w.t.table, index, w.Keys)
	value, ok, outrun := w.t.copyChain(Place{leaf.node, leaf.version, index, true}, ref, w.Values)
	w.Values = value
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
