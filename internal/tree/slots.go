package tree

import (
	"fmt"
	"iter"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// take claims a slot. Deletes go past the limits, or a full map could never be
// emptied.
func (t *Tree) take(pastLimit bool) (arena.Slot, *page.Node, error) {
	var slot [1]arena.Slot
	if err := t.takeAll(slot[:], pastLimit); err != nil {
		return 0, nil, err
	}
	return slot[0], t.node(slot[0]), nil
}

// takeAll claims so many slots, or none.
func (t *Tree) takeAll(slots []arena.Slot, pastLimit bool) error {
	t.startSweep()
	used, count := &t.origin.used, int64(len(slots))
	if now := used.Add(count); t.limit > 0 && !pastLimit && now*page.Size > t.limit {
		used.Add(-count)
		return fmt.Errorf("%w: the map's limit is %d bytes", fault.ErrFull, t.limit)
	}
	floor, err := t.arena.AllocAll(slots, pastLimit)
	if err != nil {
		used.Add(-count)
		return err
	}
	for _, slot := range slots {
		t.node(slot).Claim(floor, t.arena.Generation(), t.id)
	}
	yield()
	return nil
}

// free gives a node back to the arena, or a whole chain, head first.
func (t *Tree) free(slot arena.Slot) {
	for slot != 0 {
		n, next := t.node(slot), arena.Slot(0)
		if n.Kind == page.Overflow {
			next = n.Next()
		}
		n.MarkObsolete()
		t.arena.Free(slot)
		t.origin.used.Add(-1)
		yield()
		slot = next
	}
}

// isFrozen reports whether a snapshot may see n.
func (t *Tree) isFrozen(n *page.Node) bool { return n.Birth <= t.frozen.Load() }

// retire disposes of a node or chain that the tree no longer links.
func (t *Tree) retire(slot arena.Slot) { t.retireAll([]arena.Slot{slot}) }

func (t *Tree) retireAll(slots []arena.Slot) {
	var seen slotList
	for _, slot := range slots {
		for h := t.hint(); h != 0 && h.slot() == slot; h = t.hint() {
			t.changeHint(h, 0)
		}
		switch n := t.node(slot); {
		case !t.isFrozen(n):
			t.free(slot)
		case t.role == fork:
			t.retired.push(slot, n) // the origin links it until the fork is published
		default:
			// Readers may finish copying a chain. But a store hands pages back to its
			// file unless a version shows that they changed, as Link is about to.
			if n.Kind != page.Overflow || t.log != nil {
				n.MarkObsolete()
			}
			seen.push(slot, n)
		}
	}
	if seen != 0 {
		t.keepForSnapshots(seen)
	}
}

// retireChains retires the chains of n's entries from i up to j.
func (t *Tree) retireChains(n *page.Node, i, j int) {
	for ref := range n.Chains(i, j) {
		ref.PrefetchHeaders(t.table)
		t.retire(ref.Head)
	}
}

// dropSubtree retires everything from slot down. No writer can reach it.
func (t *Tree) dropSubtree(slot arena.Slot) {
	t.eachBornAfter(slot, 0, func(slot arena.Slot) bool {
		// First, so that no reader trusts a node whose chains or children are gone.
		if n := t.node(slot); t.role != fork && n.Kind != page.Overflow {
			n.MarkObsolete()
		}
		return true
	}, t.retire)
}

// eachBornAfter visits the nodes and chain heads from slot down that were born
// after a generation, before and then after what they link. What an older node
// links is older too. It stops when before returns false.
func (t *Tree) eachBornAfter(slot arena.Slot, generation uint64, before func(arena.Slot) bool, after func(arena.Slot)) bool {
	n := t.node(slot)
	if slot == 0 || n.Birth <= generation {
		return true
	}
	if !before(slot) {
		return false
	}
	for ref := range n.Chains(0, n.Count()) {
		if !t.eachBornAfter(ref.Head, generation, before, after) {
			return false
		}
	}
	for i := 0; n.Level > 0 && i < n.Count(); i++ {
		if !t.eachBornAfter(n.Edge(i).Child, generation, before, after) {
			return false
		}
	}
	after(slot)
	return true
}

// SlotsBornAfter yields every slot of a snapshot that was linked after a
// generation. The snapshot must stay open meanwhile.
func (t *Tree) SlotsBornAfter(generation uint64) iter.Seq[arena.Slot] {
	return func(yield func(arena.Slot) bool) {
		t.eachBornAfter(t.Root(), generation, func(slot arena.Slot) bool {
			for ; slot != 0; slot = t.node(slot).Next() {
				if !yield(slot) {
					return false
				}
				if t.node(slot).Kind != page.Overflow {
					break
				}
			}
			return true
		}, func(arena.Slot) {})
	}
}

// A slotList is linked through the slots' headers, and so allocates nothing.
type slotList arena.Slot

func (l *slotList) push(slot arena.Slot, n *page.Node) {
	n.Link, *l = uint32(*l), slotList(slot)
}

// drain empties the list. The loop may free each slot, or put it on another list.
func (l *slotList) drain(table *arena.Table) iter.Seq2[arena.Slot, *page.Node] {
	return func(yield func(arena.Slot, *page.Node) bool) {
		for *l != 0 {
			slot := arena.Slot(*l)
			n := page.At(table, slot)
			*l = slotList(n.Link)
			if !yield(slot, n) {
				return
			}
		}
	}
}

// A chainSink writes chains into the tree's arena, within its limit or past it.
type (
	chainSink     Tree
	pastLimitSink Tree
)

func (s *chainSink) Take() (arena.Slot, *page.Node, error) {
	slot, n, err := (*Tree)(s).take(false)
	(*Tree)(s).node(slot + 1).Prefetch() // the likeliest to be taken next
	return slot, n, err
}

func (s *chainSink) Done(arena.Slot, *page.Node) error         { return nil }
func (s *pastLimitSink) Take() (arena.Slot, *page.Node, error) { return (*Tree)(s).take(true) }
func (s *pastLimitSink) Done(arena.Slot, *page.Node) error     { return nil }

// writeChain stores data in a new chain, or takes nothing.
func (t *Tree) writeChain(data []byte, pastLimit bool) (page.Ref, error) {
	var sink page.Sink = (*chainSink)(t)
	if pastLimit {
		sink = (*pastLimitSink)(t)
	}
	ref, err := page.WriteChain(sink, data)
	if err != nil {
		t.free(ref.Head)
		return page.Ref{}, err
	}
	return ref, nil
}
