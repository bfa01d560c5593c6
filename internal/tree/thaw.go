package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// thaw replaces the frozen nodes of a valid path with copies, and updates the path. What a
// frozen node links is frozen too, so they are the lowest. The entries stay the same, so a
// write that then fails has nothing to undo.
func (t *Tree) thaw(p *path, pastLimit bool) error {
	t.withdrawOffer()
	count := 0
	for count <= p.top && t.isFrozen(p.steps[count].node) {
		count++
	}
	if count == 0 {
		return nil
	}
	held := p.steps[:min(count, p.top)+1] // with their parent, if they have one
	if !t.latchAll(held) {
		return errRetry
	}
	var space [2][page.MaxLevels]arena.Slot
	copies, originals := space[0][:count], space[1][:count]
	if err := t.takeAll(copies, pastLimit); err != nil {
		t.unlatchAll(held)
		return err
	}
	for level, slot := range copies {
		at, thawed := &p.steps[level], t.node(slot)
		if thawed.CopyFrom(at.node); level > 0 {
			thawed.EdgeInPlace(int(at.index)).Child = p.steps[level-1].slot
		}
		originals[level], at.node, at.version, at.slot = at.slot, thawed, thawed.Version(), slot
	}
	yield()
	if highest := p.steps[count-1].slot; count > p.top {
		t.setRoot(highest)
	} else {
		parent := &p.steps[count]
		parent.node.EdgeInPlace(int(parent.index)).Child = highest
		parent.version = parent.node.Publish(parent.version)
	}
	t.retireAll(originals)
	return nil
}

// latchAll latches the nodes of all the steps, or of none.
func (t *Tree) latchAll(steps []step) bool {
	for i, at := range steps {
		if !t.latch(at.node, at.version) {
			t.unlatchAll(steps[:i])
			return false
		}
	}
	return true
}

func (t *Tree) unlatchAll(steps []step) {
	for _, at := range steps {
		t.unlatch(at.node, at.version)
	}
}
