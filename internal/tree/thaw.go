package tree

// thaw replaces the frozen nodes of a valid path with copies, from the top down,
// and updates the path. Each step leaves the same entries in a whole tree, so
// stopping part way undoes nothing.
func (t *Tree) thaw(p *path, pastLimit bool) error {
	t.endIdle()
	for level := p.top; level >= 0; level-- {
		if !t.isFrozen(p.steps[level].node) {
			continue
		}
		if err := t.thawStep(p, level, pastLimit); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) thawStep(p *path, level int, pastLimit bool) error {
	at := &p.steps[level]
	slot, thawed, err := t.take(pastLimit)
	if err != nil {
		return err
	}
	thawed.CopyFrom(at.node)
	version := thawed.Version()
	var parent *step
	if level < p.top {
		parent = &p.steps[level+1]
	}
	if !t.latchWithParent(at, parent) {
		t.layout.Format(thawed, 0) // the copy may be of anything
		t.free(slot)
		return errRetry
	}
	if parent == nil {
		t.setRoot(slot)
	} else {
		edge := parent.node.Edge(int(parent.index))
		edge.Child = slot
		parent.node.SetEdge(int(parent.index), edge)
		parent.version = parent.node.Publish(parent.version)
	}
	t.retire(at.slot)
	at.node, at.version, at.slot = thawed, version, slot
	return nil
}

// latchWithParent latches both nodes or neither. The root's parent is nil.
func (t *Tree) latchWithParent(at, parent *step) bool {
	if !t.latch(at.node, at.version) {
		return false
	}
	if parent != nil && !t.latch(parent.node, parent.version) {
		t.unlatch(at.node, at.version)
		return false
	}
	return true
}
