package tree

import (
	"bytes"

	"github.com/offheap-go/bbtree/page"
)

// These short cuts make room for a key in a slotted leaf, where it lies. The entries stay
// the same, so there is nothing to log, and nothing to undo if the write then fails.

// refit gives a leaf another prefix, if the key and its value fit under that.
func (t *Tree) refit(at *Place, key []byte, valueLen int) (done bool) {
	leaf, counter := at.Leaf, t.enter()
	if t.seize(leaf, at.Version) {
		yield()
		if done = leaf.MakeRoom(key, valueLen); done {
			at.Version = leaf.Publish(at.Version)
		} else {
			t.unlatch(leaf, at.Version)
		}
	}
	t.leaveLeaf(counter, 0)
	return done
}

// halve splits a full leaf, and moves the key's place to its half. It gives up if a rebuild
// would do anything else.
func (t *Tree) halve(at *Place, key []byte) (done bool) {
	if p := t.path(); p != nil {
		return t.halveOn(p, at, key)
	}
	var p path
	t.find(key, &p)
	return t.halveOn(&p, at, key)
}

func (t *Tree) halveOn(p *path, at *Place, key []byte) (done bool) {
	leaf, parent := &p.steps[0], &p.steps[1]
	if p.top == 0 || leaf.node != at.Leaf || leaf.version != at.Version || t.hint().slot() == leaf.slot {
		return false
	}
	if _, share := t.sharer(p, at.Index); share || t.biasAt(p, at.Index, at.Index) != page.Even {
		return false
	}
	if t.limit > 0 {
		t.countSlots()
	}
	counter := t.enter()
	if t.seizeWithParent(leaf, parent) {
		if done = t.addUpperHalf(leaf, parent, at, key); !done {
			t.unlatch(parent.node, parent.version)
			t.unlatch(leaf.node, leaf.version)
		}
	}
	t.leave(counter, 0)
	return done
}

// addUpperHalf releases both nodes if it is done, and leads the steps to the key's half.
func (t *Tree) addUpperHalf(leaf, parent *step, at *Place, key []byte) (done bool) {
	count := leaf.node.Count()
	if leaf.node.Used() < page.Size*2/3 || !leaf.node.HasInlineKeys() {
		return false
	}
	var mould page.Mould
	var edge [page.EdgeSize]byte
	cut, separator := mould.Halves(leaf.node)
	next, between := int(parent.index)+1, page.Entry{Key: separator, Value: edge[:]}
	slot, upper, err := t.take(false)
	if err != nil {
		return false
	}
	if !admits(parent.node, next, &between) {
		t.free(slot)
		return false
	}
	upper.Prefetch()
	above := at.Index > cut || at.Index == cut && bytes.Compare(key, separator) >= 0
	edge = page.Edge{Child: slot, Entries: uint32(count - cut)}.Bytes()
	parent.node.SetEdge(next-1, page.Edge{Child: leaf.slot, Entries: uint32(cut)})
	parent.node.Put(next, false, &between)
	yield()
	mould.Halve(leaf.node, cut, upper)
	// The halves start the same round, and seldom that of another neighbour.
	both := max(leaf.version, upper.Version()).After(1+int(slot%32)) - page.OneChange
	upper.Publish(both)
	parent.version = parent.node.Publish(parent.version)
	if leaf.version = leaf.node.Publish(both); above {
		leaf.node, leaf.slot, parent.index, at.Index = upper, slot, int32(next), at.Index-cut
	}
	at.Leaf, at.Version = leaf.node, leaf.version
	return true
}

// admits reports whether a latched branch can take a separator, if need be under another prefix.
func admits(branch *page.Node, index int, separator *page.Entry) bool {
	return branch.Accepts(index, false, separator) || branch.MakeRoom(separator.Key, page.EdgeSize)
}
