package tree

import "github.com/offheap-go/bbtree/internal/entry"

// joinCopy is join for nodes that cannot move.
func (t *Tree) joinCopy(other *Tree, side entry.Side) error {
	clone, err := other.cloneInto(t.arena, t.limit)
	if err != nil {
		return err
	}
	defer clone.Close()
	return t.join(clone, side)
}

// join takes over the nodes of other, whose keys lie beyond that end of t.
func (t *Tree) join(other *Tree, side entry.Side) error {
	if t.length+other.length > maxCounted {
		return errTooMany
	}
	if t.limit > 0 || !t.ownsAlone() {
		t.countSlots()
		other.countSlots()
	}
	// Counted from the start, they make the first fresh slot fail past the limit.
	other.finishSweeps()
	moving := other.used.Load()
	t.used.Add(moving)

	s := t.newStitch(false)
	defer s.release()
	var back, front seam
	first, second := t, other
	if side == entry.Start {
		first, second = other, t
	}
	hasFirst := first.Root() != 0
	if hasFirst {
		back.find(first, entry.Gap{Side: entry.End})
		s.left.below(&back)
	}
	front.find(second, entry.Gap{Side: entry.Start})
	s.right.above(&front)
	if err := s.build(); err != nil {
		t.used.Add(-moving)
		return err
	}
	s.commit(t.length + other.length)
	if t.retireSeam(&front); hasFirst {
		t.retireSeam(&back)
	}
	if other.estimated.Swap(false) {
		t.estimated.Store(true)
	}
	other.Adopt(0, 0, 0)
	return nil
}
