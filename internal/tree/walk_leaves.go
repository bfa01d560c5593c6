package tree

import "github.com/offheap-go/bbtree/page"

// These take a Walker from leaf to leaf.

// reachEntries moves to a leaf that has entries left, and reports whether there
// is one. The end of the range is validated; the entries are not.
func (w *Walker) reachEntries(goingOn bool) bool {
	for tries := 0; ; {
		switch {
		case !w.placed:
			if w.t.empty() {
				return false
			}
			if tries++; tries > 1 {
				backOff(tries - 1)
			}
			w.seek(goingOn)
		case w.lo < w.hi:
			return true
		case w.siblings > 0:
			w.stepToSibling()
		case w.lastLeaf:
			if w.placed = w.valid(); w.placed {
				return false
			}
		default:
			w.crossLeaves()
		}
	}
}

// seek starts on the leaf that holds the start of the range.
func (w *Walker) seek(goingOn bool) {
	t, leaf, index := w.t, w.leaf(), 0
	_, leaf.version, index = t.reach(w.from.target(), &w.path)
	if w.placed, w.siblings = true, 0; goingOn {
		w.survey() // while the leaf is still on its way
	}
	if w.Guard = leaf.node.Guard(leaf.version); !t.guardsByLeaf() {
		w.Guard = t.WhileUnwritten()
	}
	if w.enterLeaf(); w.step < 0 {
		w.hi = min(w.hi, index)
	} else {
		w.lo = max(w.lo, index)
	}
}

// survey finds how many of the leaf's siblings the range reaches. That says which
// are worth prefetching, and spares all but the last a search.
func (w *Walker) survey() {
	if w.siblings, w.ahead = 0, 0; w.path.top == 0 {
		return
	}
	parent := w.parent()
	last := page.ChildIndex(w.t.search(parent.node, w.to.target()))
	if w.t.Valid(parent.node, parent.version) {
		w.siblings = max((last-int(parent.index))*w.step, 0)
		w.readAhead()
	}
}

// enterLeaf finds which entries of the path's leaf come before the end of the range.
func (w *Walker) enterLeaf() {
	leaf := w.leaf().node
	count := leaf.Count()
	if w.lo, w.hi, w.lastLeaf = 0, count, false; w.siblings > 0 {
		return
	}
	to := w.to.target()
	if end := min(max(to.below(w.t.search(leaf, to)), 0), count); w.step < 0 {
		w.lo, w.lastLeaf = end, end > 0
	} else {
		w.hi, w.lastLeaf = end, end < count
	}
}

// guardsByLeaf reports whether a walk watches its leaf, and not the count of writes.
func (t *Tree) guardsByLeaf() bool { return t.role == fork || t.role == original && !t.counted }

// WhileUnwritten returns the guard that holds until the next write to a tree with
// one writer. Its walks need more than a leaf's version, since a cut or a join
// moves leaves to another tree without touching them.
func (t *Tree) WhileUnwritten() page.Guard { return page.WhileUnchanged(&t.writes) }

// readAhead prefetches the siblings that follow the leaf. A leaf is used up
// sooner than the next can arrive from memory, so a walk that goes on reads
// further ahead.
func (w *Walker) readAhead() {
	const farthest = 4
	if w.path.top < 2 { // a lower tree is cached
		return
	}
	parent := w.parent()
	for goal := min(w.ahead+2, farthest, w.siblings); w.ahead < goal; {
		w.ahead++
		w.t.node(parent.node.Edge(int(parent.index) + w.ahead*w.step).Child).Prefetch()
	}
}

func (w *Walker) stepToSibling() {
	w.parent().index += int32(w.step)
	w.siblings, w.ahead = w.siblings-1, max(w.ahead-1, 0)
	w.readAhead()
	w.t.takeEdge(&w.path, 1)
	w.arrive()
}

func (w *Walker) crossLeaves() {
	moved, none := w.t.cross(&w.path, w.step)
	if w.placed, w.lastLeaf = none, none; moved {
		w.survey()
		w.arrive()
	}
}

// arrive starts on the leaf after the one that Guard is for.
func (w *Walker) arrive() {
	w.enterLeaf()
	w.placed = w.Guard.Holds() // or a key may have come between the two leaves
	if t, leaf := w.t, w.leaf(); t.guardsByLeaf() {
		w.Guard = leaf.node.Guard(leaf.version)
	}
}
