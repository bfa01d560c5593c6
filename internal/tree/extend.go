package tree

import (
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// Ordered inserts and pops add and drop whole leaves at the tree's ends, and move
// no entry. These short cuts do that where the parent can take it in place.

// extend puts an entry that lies beyond a full leaf at an end of the tree into a
// new leaf. At the back it waits for a hint that keys are arriving strictly
// in order, so that none will want room in the full leaf.
func (t *Tree) extend(at Place, order page.Bias, e *page.Entry) (done bool) {
	last := order == page.Back
	if !last && at.Index > 0 || !at.Leaf.Finished(e) {
		return false
	}
	parent, full := t.aboveEnd(last)
	if parent.node == nil || full.node != at.Leaf || full.version != at.Version {
		return false
	}
	counter, added := t.enterToGrow(), 0
	if t.seizeWithParent(&full, &parent) {
		if done = t.addNeighbour(&full, &parent, last, e); done {
			added = 1
		}
	}
	t.leave(counter, added)
	if done {
		t.countEnd(last, 1)
	}
	return done
}

// enterToGrow is enter for a short cut that takes a slot.
func (t *Tree) enterToGrow() *atomic.Int64 {
	if t.limit > 0 {
		t.countSlots()
	}
	return t.enter()
}

func (t *Tree) seizeWithParent(leaf, parent *step) bool {
	if !t.seize(leaf.node, leaf.version) {
		return false
	}
	if !t.latch(parent.node, parent.version) {
		t.unlatch(leaf.node, leaf.version)
		return false
	}
	return true
}

// addNeighbour releases both nodes. The new edge counts no entry yet.
func (t *Tree) addNeighbour(full, parent *step, last bool, e *page.Entry) (done bool) {
	var space [page.MaxInlineKey + 8]byte
	var edge [page.EdgeSize]byte
	index := int(parent.index) + 1
	between := page.Entry{Key: full.node.Parting(e.Key, last, space[:0]), Value: edge[:]}
	if between.Key == nil || !admits(parent.node, index, between.Key) {
		t.unlatch(parent.node, parent.version)
		t.unlatch(full.node, full.version)
		return false
	}
	slot, leaf, err := t.take(false)
	if err == nil {
		leaf.FormatBeside(full.node, e.Key, last)
		leaf.Put(0, false, e)
	}
	if err != nil || t.log != nil && !t.log.TryAppend(wal.Put, t.id, e.Key, e.Value) {
		t.free(slot)
		parent.node.Publish(parent.version) // its prefix may have changed
		t.unlatch(full.node, full.version)
		return false
	}
	// The hint comes before the leaf can be reached, and so retired.
	if edge = (page.Edge{Child: slot}).Bytes(); last {
		t.setHint(hintAt(slot, page.Back))
	} else {
		t.setHint(hintAt(slot, page.Front))
		edge = parent.node.Edge(0).Bytes()
		parent.node.SetEdge(0, page.Edge{Child: slot})
	}
	yield()
	parent.node.Put(index, false, &between)
	parent.node.Publish(parent.version)
	full.node.Refit()
	full.node.Publish(full.version)
	return true
}

// RemoveEnd removes the entry that End found, or returns false if it has changed
// or that takes Apply. It lets nodes run low, since more pops are likely.
func (t *Tree) RemoveEnd(at Place, last bool) (done bool) {
	if at.Leaf.Count() == 1 && at.Leaf != t.node(t.Root()) {
		return t.retract(at, last)
	}
	counter, added := t.enter(), 0
	if done = t.takeOut(at); done {
		added = -1
		t.countEnd(last, -1)
	}
	t.leaveLeaf(counter, added)
	return done
}

// retract drops the leaf at an end of the tree, with its one entry.
func (t *Tree) retract(at Place, last bool) (done bool) {
	parent, leaf := t.aboveEnd(last)
	if parent.node == nil || parent.node.Count() <= 2 || leaf.node != at.Leaf || leaf.version != at.Version {
		return false
	}
	counter, added := t.enter(), 0
	if !t.seizeWithParent(&leaf, &parent) {
		t.leave(counter, 0)
		return false
	}
	if done = t.logRemove(leaf.node, leaf.version, 0); done {
		added = -1
		t.countEnd(last, -1)
		index := int(parent.index)
		separator := max(index, 1) // the one that goes
		t.retireChains(parent.node, separator, separator+1)
		t.retireChains(leaf.node, 0, 1)
		yield()
		parent.node.Trim(index, index+1)
		parent.node.Publish(parent.version)
		t.retire(leaf.slot)
	} else {
		t.unlatch(parent.node, parent.version)
	}
	t.leave(counter, added)
	return done
}
