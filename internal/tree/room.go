package tree

import (
	"bytes"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// These short cuts make room for a key in a leaf, where it lies. The entries stay
// the same, so there is nothing to log, and nothing to undo if the write then fails.

// refit gives a slotted leaf another prefix, if the key and its value fit under that.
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

// relieve splits a full leaf, or has it share with a neighbour, and moves the key's place to
// where it then is. It gives up if a rebuild would do anything else.
func (t *Tree) relieve(at *Place, key []byte) (done bool) {
	if p := t.path(); p != nil {
		return t.relieveOn(p, at, key)
	}
	var p path
	t.find(key, &p)
	return t.relieveOn(&p, at, key)
}

func (t *Tree) relieveOn(p *path, at *Place, key []byte) (done bool) {
	leaf, parent, fixed := &p.steps[0], &p.steps[1], t.layout.Kind == page.Fixed
	if p.top == 0 || leaf.node != at.Leaf || leaf.version != at.Version || t.hint().slot() == leaf.slot {
		return false
	}
	if fixed && p.top > 1 {
		parent.node.Prefetch() // a search reads none of its keys
	}
	sharer, share := t.sharer(p, at.Index)
	if share && !fixed || t.biasAt(p, at.Index, at.Index) != page.Even {
		return false
	}
	counter := t.enterToGrow()
	if t.seizeWithParent(leaf, parent) {
		switch {
		case share:
			done = t.shareWords(leaf, parent, at, key, sharer)
		case fixed:
			done = t.splitWords(leaf, parent, at, key)
		default:
			done = t.splitCells(leaf, parent, at, key)
		}
		if !done {
			t.unlatch(parent.node, parent.version)
			t.unlatch(leaf.node, leaf.version)
		}
	}
	t.leave(counter, 0)
	return done
}

// Each of these releases the leaf and its parent if it is done, and leads the parent's step to the key.

func (t *Tree) shareWords(leaf, parent *step, at *Place, key []byte, index int) (done bool) {
	var sibling step
	if !t.seizeChild(&sibling, parent.node, index) {
		return false
	}
	count := (leaf.node.Count() - sibling.node.Count()) / 2
	if count <= 0 { // it has filled meanwhile
		t.unlatch(sibling.node, sibling.version)
		return false
	}
	lower, upper, above := leaf, &sibling, index > int(parent.index)
	if !above {
		lower, upper, parent.index, at.Index = &sibling, leaf, int32(index), at.Index+sibling.node.Count()
	}
	leaf.node.Shed(count, sibling.node, above)
	partWords(lower, upper, parent, true, at, key)
	return true
}

func (t *Tree) splitWords(leaf, parent *step, at *Place, key []byte) (done bool) {
	if !parent.node.HasRoom() {
		return false
	}
	slot, upper, err := t.take(false)
	if err != nil {
		return false
	}
	upper.Prefetch()
	t.layout.Format(upper, 0)
	leaf.node.Shed(leaf.node.Count()/2, upper, true)
	partWords(leaf, &step{node: upper, version: upper.Version(), slot: slot}, parent, false, at, key)
	return true
}

// partWords links two fixed leaves from the parent's edge on, where the upper one may be linked already.
func partWords(lower, upper, parent *step, linked bool, at *Place, key []byte) {
	var space [8]byte
	separator := upper.node.Key(nil, 0, space[:0])
	linkPair(parent, lower.slot, lower.node.Count(), upper.slot, upper.node.Count(), separator, linked)
	publishPair(lower, upper, parent, at, entry.Word(key) >= entry.Word(separator))
}

// linkPair sets the parent's edge, and the one after it.
func linkPair(parent *step, lower arena.Slot, below int, upper arena.Slot, above int, separator []byte, linked bool) {
	edge := page.Edge{Child: upper, Entries: uint32(above)}.Bytes()
	parent.node.SetEdge(int(parent.index), page.Edge{Child: lower, Entries: uint32(below)})
	parent.node.Put(int(parent.index)+1, linked, &page.Entry{Key: separator, Value: edge[:]})
}

// publishPair releases two neighbours and their parent. It moves a place that was counted from
// the start of the lower, and the parent's step, to the one with the key.
func publishPair(lower, upper, parent *step, at *Place, inUpper bool) {
	below := lower.node.Count()
	yield()
	upperVersion := upper.node.Publish(upper.version)
	parent.version = parent.node.Publish(parent.version)
	if at.Leaf, at.Version = lower.node, lower.node.Publish(lower.version); inUpper {
		at.Leaf, at.Version, at.Index, parent.index = upper.node, upperVersion, at.Index-below, parent.index+1
	}
}

func (t *Tree) splitCells(leaf, parent *step, at *Place, key []byte) (done bool) {
	if leaf.node.Used() < page.Size*2/3 || !leaf.node.HasInlineKeys() {
		return false
	}
	slot, upper, err := t.take(false)
	if err != nil {
		return false
	}
	var mould page.Mould
	cut, separator := mould.Halves(leaf.node)
	if !admits(parent.node, int(parent.index)+1, separator) {
		t.free(slot)
		return false
	}
	upper.Prefetch()
	inUpper := at.Index > cut || at.Index == cut && bytes.Compare(key, separator) >= 0
	linkPair(parent, leaf.slot, cut, slot, leaf.node.Count()-cut, separator, false)
	mould.Halve(leaf.node, cut, upper)
	// Once published, the halves start the same round, and seldom that of another neighbour.
	leaf.version = max(leaf.version, upper.Version()).After(1+int(slot%32)) - page.OneChange
	publishPair(leaf, &step{node: upper, version: leaf.version, slot: slot}, parent, at, inUpper)
	return true
}

// admits reports whether a latched branch can take a separator, if need be under another prefix.
func admits(branch *page.Node, index int, separator []byte) bool {
	var edge [page.EdgeSize]byte
	return branch.Accepts(index, false, &page.Entry{Key: separator, Value: edge[:]}) || branch.MakeRoom(separator, page.EdgeSize)
}
