package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// A Relocation copies the slots of a shared tree that lie at the end of its file
// into free ones, so that the file can be cut. Writers go on between its steps,
// and so it may miss some.
type Relocation struct {
	Below arena.Slot // slots from this on are moved
	// Highest returns the highest slot from a node or a chain's head down, if that is known.
	Highest func(arena.Slot) (highest arena.Slot, known bool)

	next   [page.MaxLevels]int // for each level, the child to go on from
	fork   *Tree
	budget int // slots left to copy in this step
	err    error
	chain  []byte
}

// stepSlots keeps writers out for about 200 µs at a time, or for one long chain.
const stepSlots = 256

// Step does some of the work on a tree, and reports whether that was the last.
func (r *Relocation) Step(t *Tree) (done bool, err error) {
	t.Pause()
	defer t.Resume()
	if !t.IsOpen() || r.stays(t, t.Root()) {
		return true, nil
	}
	if r.fork, err = t.Fork(); err != nil {
		return true, err
	}
	r.budget = stepSlots
	r.fork.setRoot(r.moveNode(t.Root()))
	r.fork.Publish()
	return r.budget > 0 || r.err != nil, r.err
}

// stays reports whether nothing from a node down needs to move.
func (r *Relocation) stays(t *Tree, slot arena.Slot) bool {
	if slot == 0 {
		return true
	}
	if highest, known := r.Highest(slot); known {
		return highest < r.Below
	}
	n := t.node(slot)
	for ref := range n.Chains(0, n.Count()) {
		if !r.chainStays(ref) {
			return false
		}
	}
	return n.Level == 0 && slot < r.Below
}

// chainStays takes a new chain to be as low as it can be.
func (r *Relocation) chainStays(ref page.Ref) bool {
	highest, known := r.Highest(ref.Head)
	return !known || highest < r.Below
}

// moveNode returns what replaces a node. Out of budget, or of slots, it leaves the rest as it is.
func (r *Relocation) moveNode(slot arena.Slot) arena.Slot {
	t := r.fork
	if r.stays(t, slot) {
		return slot
	}
	moved, n, err := t.take(true)
	if !r.spend(1, err) {
		return slot
	}
	n.CopyFrom(t.node(slot))
	t.retire(slot)
	_ = n.ReplaceChains(r.moveChain) // which never fails
	next := &r.next[n.Level]
	for n.Level > 0 && *next < n.Count() && r.budget > 0 {
		edge := n.Edge(*next)
		edge.Child = r.moveNode(edge.Child)
		n.SetEdge(*next, edge)
		if r.budget > 0 {
			*next++
		}
	}
	if r.budget > 0 {
		*next = 0
	}
	return moved
}

func (r *Relocation) moveChain(ref page.Ref) (page.Ref, error) {
	if r.budget <= 0 || r.chainStays(ref) {
		return ref, nil
	}
	r.chain = ref.Append(r.fork.table, r.chain[:0])
	moved, err := r.fork.writeChain(r.chain, true)
	if !r.spend(int(ref.Slots()), err) {
		return ref, nil
	}
	r.fork.retire(ref.Head)
	return moved, nil
}

// spend accounts for an attempt to take slots, and reports whether it succeeded.
func (r *Relocation) spend(slots int, err error) bool {
	if err != nil {
		r.budget, r.err = 0, err
		return false
	}
	r.budget -= slots
	return true
}
