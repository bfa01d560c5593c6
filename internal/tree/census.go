package tree

import (
	"github.com/offheap-go/bbtree/arena"
)

// Edges count entries and not slots, so a cut cannot know how many slots it gives
// to each half. It leaves both with an estimate, and whatever needs the number
// itself counts them first: Stats, a limit, and taking a snapshot, after which
// the tree no longer links all of its slots.

// ownsAlone reports whether no snapshot sees the nodes of a tree with one writer,
// or is still freeing some, so that they may move to another tree.
func (t *Tree) ownsAlone() bool {
	t.withdrawOffer()
	return t.snapshots.Load() == 0
}

// shareSlots divides the slots of the two halves of a cut as their entries are.
func (t *Tree) shareSlots(rest *Tree) {
	slots := t.used.Load() + rest.used.Load()
	moved := int64(float64(slots) * float64(rest.length) / float64(t.length+rest.length))
	t.used.Store(slots - moved)
	rest.used.Store(moved)
	t.estimated.Store(true)
	rest.estimated.Store(true)
}

// countSlots makes used exact. Readers may call it together, but no
// write may be under way.
func (t *Tree) countSlots() {
	if t.shared { // it is never cut, and a Clear is not waited for
		return
	}
	if t.finishSweeps(); !t.estimated.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.estimated.Load() {
		t.used.Store(t.slotsUnder(t.Root()))
		t.estimated.Store(false)
	}
}

func (t *Tree) slotsUnder(slot arena.Slot) int64 {
	if slot == 0 {
		return 0
	}
	n, slots := t.node(slot), int64(1)
	if n.Level == 1 && !t.spilled {
		return slots + int64(n.Count())
	}
	for ref := range n.Chains(0, n.Count()) {
		slots += int64(ref.Slots())
	}
	for i := 0; n.Level > 0 && i < n.Count(); i++ {
		slots += t.slotsUnder(n.Edge(i).Child)
	}
	return slots
}
