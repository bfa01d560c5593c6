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

// mergeSibling adds a neighbour's entries to a sparse draft.
func (r *rebuild) mergeSibling(parent *page.Node) error {
	index := r.from - 1
	if index < 0 {
		index = r.to
	}
	if !r.takeSibling(parent, index) {
		return errRetry
	}
	return nil
}

// sharer returns the edge to a neighbour of a path's full leaf, if sharing its entries
// with that saves a split. It raises the fill of a random fixed tree from 69% to 75%.
func (t *Tree) sharer(p *path) (index int, found bool) {
	parent := &p.steps[1]
	for _, index := range [...]int{int(parent.index) + 1, int(parent.index) - 1} {
		if uint(index) < uint(parent.node.Count()) && t.worthSharing(&p.steps[0], t.node(parent.node.Edge(index).Child)) {
			return index, true
		}
	}
	return 0, false
}

func (t *Tree) worthSharing(leaf *step, sibling *page.Node) bool {
	if sibling.Used() > page.Size*5/8 {
		return false
	}
	if t.layout.Kind == page.Fixed {
		return true
	}
	// Slotted entries cost more to move, so they go only to the half that a run of
	// ascending or descending keys has left behind, and that has had no write since.
	return leaf.version.InRoundOf(sibling.Version())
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
