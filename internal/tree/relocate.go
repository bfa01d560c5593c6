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

	// For each level, how much of a node is done. Every step gets further, even if
	// what it moves finds no place lower down.
	done   [page.MaxLevels]struct{ chains, children int }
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
	done, seen := &r.done[n.Level], 0
	_ = n.ReplaceChains(func(ref page.Ref) (page.Ref, error) {
		if seen++; seen <= done.chains || r.budget <= 0 {
			return ref, nil
		}
		done.chains = seen
		return r.moveChain(ref), nil
	})
	for n.Level > 0 && done.children < n.Count() && r.budget > 0 {
		edge := n.Edge(done.children)
		edge.Child = r.moveNode(edge.Child)
		n.SetEdge(done.children, edge)
		if r.budget > 0 {
			done.children++
			clear(r.done[:n.Level])
		}
	}
	return moved
}

func (r *Relocation) moveChain(ref page.Ref) page.Ref {
	if r.chainStays(ref) {
		return ref
	}
	r.chain = ref.Append(r.fork.table, r.chain[:0])
	moved, err := r.fork.writeChain(r.chain, true)
	if !r.spend(ref.Slots(), err) {
		return ref
	}
	r.fork.retire(ref.Head)
	return moved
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
