package tree

import "github.com/offheap-go/bbtree/page"

// unite makes a removal that leaves its latched leaf sparse, and merges that with a neighbour in
// place, if a rebuild would do no more. It releases the leaf only if it is done or fails.
func (t *Tree) unite(w *write, p *path, i, j int) (done bool, err error) {
	leaf, parent := &p.steps[0], &p.steps[1]
	if p.top == 0 || leaf.node.Count() == j-i || !t.latch(parent.node, parent.version) {
		return false, nil
	}
	var sibling step
	lower, upper, second := &sibling, leaf, int(parent.index)
	if second == 0 {
		lower, upper, second = leaf, &sibling, 1
	}
	if !t.canSpare(p, second) || !t.seizeChild(&sibling, parent.node, neighbour(int(parent.index))) {
		t.unlatch(parent.node, parent.version)
		return false, nil
	}
	if done = lower.node.CanAbsorb(upper.node); done {
		err = t.record(w, leaf.node, i, j)
	}
	if !done || err != nil {
		t.unlatchAll([]step{sibling, *parent})
		if done {
			t.unlatch(leaf.node, leaf.version)
		}
		return done, err
	}
	t.retireChains(leaf.node, i, j)
	yield()
	leaf.node.Remove(i, j)
	lower.node.Absorb(upper.node)
	parent.node.Remove(second, second+1)
	parent.node.SetEdge(second-1, page.Edge{Child: lower.slot, Entries: uint32(lower.node.Count())})
	t.recount(p, 2, w.Added)
	parent.node.Publish(parent.version)
	lower.node.Publish(lower.version)
	yield()
	t.retire(upper.slot)
	return true, nil
}

// canSpare reports whether the leaf's parent can simply lose an edge.
func (t *Tree) canSpare(p *path, index int) bool {
	parent := p.steps[1].node
	return parent.Count() > 2 && parent.KeyRef(index).Head == 0 && (p.top == 1 || !parent.SparseWithout(index, index+1))
}
