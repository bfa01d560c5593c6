package tree

import (
	"github.com/offheap-go/bbtree/page"
)

// prefetchSiblings starts loading the leaf's neighbours, which are looked at once
// the leaf has been drafted.
func (r *rebuild) prefetchSiblings() {
	if parent := &r.path.steps[1]; r.path.top > 1 {
		for _, index := range [...]int32{parent.index - 1, parent.index + 1} {
			r.t.node(parent.node.Edge(int(index)).Child).Prefetch()
		}
	}
}

// neighbour returns the edge to the node that a sparse one merges with.
func neighbour(index int) int {
	if index == 0 {
		return 1
	}
	return index - 1
}

// seizeChild latches the leaf at an edge of a latched parent, for a short cut.
func (t *Tree) seizeChild(child *step, parent *page.Node, index int) bool {
	child.slot = parent.Edge(index).Child
	child.node = t.node(child.slot)
	child.node.Prefetch()
	child.version = child.node.Version()
	return t.seize(child.node, child.version)
}

// mergeSibling adds a neighbour's entries to a sparse draft.
func (r *rebuild) mergeSibling(parent *page.Node) error {
	if !r.takeSibling(parent, neighbour(r.from)) {
		return errRetry
	}
	return nil
}

// sharer returns the edge to a neighbour of a path's leaf, which has no room at entry i, if
// sharing with that saves a split. It raises the fill of a random fixed tree from 69% to 79%.
func (t *Tree) sharer(p *path, i int) (index int, found bool) {
	leaf, parent := &p.steps[0], &p.steps[1]
	for _, side := range [...]int{+1, -1} {
		if index = int(parent.index) + side; uint(index) >= uint(parent.node.Count()) {
			continue
		}
		edge := parent.node.Edge(index)
		if sibling := t.node(edge.Child); t.layout.Kind == page.Slotted {
			found = leaf.leftBehind(sibling, side, i) && sibling.Used() <= page.Size*5/8
		} else if t.counted { // which spares a cache miss
			found = int(edge.Entries) <= leaf.node.Count()*3/4
		} else {
			found = sibling.Count() <= leaf.node.Count()*3/4
		}
		if found {
			return index, true
		}
	}
	return 0, false
}

// leftBehind reports whether a run of ordered keys, now at entry i, may have left the leaf's other
// half. Slotted entries cost more to move, so they go only to such a one: it has had no write
// since the split, and all of the leaf's could lie between it and i.
func (s *step) leftBehind(sibling *page.Node, side, i int) bool {
	if side > 0 {
		i = s.node.Count() - i
	}
	return s.version.InRoundOf(sibling.Version()) && uint64(s.version-sibling.Version())/page.OneChange <= uint64(i)+1
}

// takeSibling latches the parent's child at index, which is next to the drafted
// one, and adds its entries to the draft.
func (r *rebuild) takeSibling(parent *page.Node, index int) bool {
	t, d := r.t, &r.draft
	sibling := step{slot: parent.Edge(index).Child}
	sibling.node = t.node(sibling.slot)
	if sibling.version = sibling.node.Version(); !t.latch(sibling.node, sibling.version) {
		return false
	}
	// The parent stays last: it may yet be the node that is kept.
	r.held = append(r.held[:len(r.held)-1], sibling, r.held[len(r.held)-1])
	seam := d.Len()
	if index < r.from {
		r.from, seam = index, sibling.node.Count()
		d.Load(t.table, 0, sibling.node)
	} else {
		r.to++
		d.Load(t.table, seam, sibling.node)
	}
	// The separator between the two comes down into a branch. Leaves need none.
	between := page.Entry{KeyRef: parent.KeyRef(r.from + 1)}
	if r.level > 0 {
		r.spare = parent.Key(t.table, r.from+1, r.spare[:0])
		between.Key = r.spare
		d.SetKey(seam, &between)
	} else {
		r.drop(between.KeyRef)
	}
	return true
}
