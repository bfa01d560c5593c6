package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// These find one entry without a walk. Found is false in the result if it takes
// one after all; and as ever, nothing is sure until Valid says so.

// End returns the place of the tree's first entry, or its last.
func (t *Tree) End(last bool) Place {
	slot := t.Root()
	n := t.node(slot)
	version := n.Version()
	if slot == 0 || t.Root() != slot {
		return Place{}
	}
	for level := n.Level % page.MaxLevels; level > 0; level-- {
		child := t.node(n.Edge(n.EndIndex(last)).Child)
		yield()
		childVersion := child.Version()
		if t.shared && !n.Unchanged(version) {
			return Place{}
		}
		n, version = child, childVersion
	}
	return Place{n, version, n.EndIndex(last), n.Count() > 0}
}

// Beside returns the place of the entry just above a gap, or just below.
func (t *Tree) Beside(g entry.Gap, below bool) Place {
	leaf, version, index := t.seek(g, nil)
	if below {
		index--
	}
	return Place{leaf, version, index, uint(index) < uint(leaf.Count())}
}

// KeyAt returns a new copy of the key at a place.
func (t *Tree) KeyAt(at Place) []byte { return at.Leaf.NewKey(t.table, at.Index) }

// RemoveEnd removes the entry that End found, or returns false if it has changed
// or that takes Apply.
func (t *Tree) RemoveEnd(at Place, last bool) (done bool) {
	if t.log != nil {
		return false
	}
	leaf, counter, added := at.Leaf, t.enter(), 0
	if done = !t.isFrozen(leaf) && t.keepsEnough(leaf, at.Index, at.Index+1) && t.latch(leaf, at.Version); done {
		added = -1
		if leaf.Kind == page.Slotted {
			t.retireChains(leaf, at.Index, at.Index+1)
		}
		leaf.Remove(at.Index, at.Index+1)
		leaf.Publish(at.Version)
		t.countEnd(last, -1)
	}
	t.leave(counter, added)
	return done
}

// countEnd adds to the counts along the tree's left edge, or its right.
func (t *Tree) countEnd(last bool, added int) {
	if !t.counted {
		return
	}
	n := t.node(t.Root())
	for level := n.Level; level > 0; level-- {
		child := n.AddEntries(n.EndIndex(last), added)
		if level > 1 {
			n = t.node(child)
		}
	}
}
