package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// Most cuts only trim the nodes of their seams, in place. A trimmed node may be
// left sparse between two that are not, which bounds the waste. Any other cut takes
// a stitch, which merges them.

// stump says what trimming would leave on one side of a seam, at a level below the
// root: whether that is allowed, and whether the node nearest the seam may be sparse.
func (t *Tree) stump(p *seam, s side, level int) (allowed, sparse bool) {
	n, parent := p.steps[level].node, &p.steps[level+1]
	i, j := p.across(s, level)
	kept := n.Count() - (j - i)
	if kept > 0 && !n.SparseWithout(i, j) {
		return true, false
	}
	next := int(parent.index) + 2*int(s) - 1
	backed := uint(next) < uint(parent.node.Count()) && !t.node(parent.node.Edge(next).Child).SparseWithout(0, 0)
	if kept == 0 {
		return true, !backed
	}
	return backed && kept > min(level, 1), true
}

// trimBetween removes the entries between two seams, if that takes no
// stitch, and appends the subtrees that it has unlinked.
func (t *Tree) trimBetween(from, to *seam, subtrees []arena.Slot) (_ []arena.Slot, done bool) {
	if t.withdrawOffer(); t.isFrozen(from.steps[0].node) || t.isFrozen(to.steps[0].node) || from.steps[0].slot == to.steps[0].slot {
		return subtrees, false
	}
	parting := 0 // the level at which the seams part
	for ; from.steps[parting].slot != to.steps[parting].slot; parting++ {
		lowerAllowed, lowerSparse := t.stump(from, lower, parting)
		upperAllowed, upperSparse := t.stump(to, upper, parting)
		if !lowerAllowed || !upperAllowed || lowerSparse && upperSparse {
			return subtrees, false
		}
	}
	n, i, j := from.steps[parting].node, from.border(lower, parting), to.border(upper, parting)
	if n.Count()-(j-i) < 2 || parting < from.top && n.SparseWithout(i, j) {
		return subtrees, false
	}
	for s, p := range [...]*seam{lower: from, upper: to} {
		for level := range parting {
			if kept := p.entries[level][s]; kept > 0 {
				parent := &p.steps[level+1]
				parent.node.EdgeInPlace(int(parent.index)).Entries = kept
				i, j := p.across(side(s), level)
				subtrees = t.prune(subtrees, p.steps[level].node, i, j)
			}
		}
	}
	removed := to.rank() - from.rank()
	t.recount(&from.path, parting+1, -int(removed))
	t.swapRoot(t.Root(), t.length-removed)
	return t.prune(subtrees, n, i, j), true
}

// prune trims a node, retires the chains that go, and appends the subtrees.
func (t *Tree) prune(subtrees []arena.Slot, n *page.Node, i, j int) []arena.Slot {
	for child := i; n.Level > 0 && child < j; child++ {
		subtrees = append(subtrees, n.Edge(child).Child)
	}
	switch {
	case !t.spilled:
	case n.Level > 0 && i == 0:
		t.retireChains(n, 1, j+1)
	default:
		t.retireChains(n, i, j)
	}
	n.Trim(i, j)
	n.Publish(n.Version())
	return subtrees
}

// standsAlone reports whether one side of a seam, once trimmed, would be a tree.
func (t *Tree) standsAlone(p *seam, s side) bool {
	root := p.rootLevel(s)
	for level := range root {
		if allowed, _ := t.stump(p, s, level); !allowed {
			return false
		}
	}
	i, j := p.across(s, root)
	return p.steps[root].node.Count()-(j-i) > min(root, 1)
}

// trimApart gives the nodes above a seam to an empty tree, with copies of the seam's
// own. Both sides stand alone. If it fails, nothing has changed.
func (t *Tree) trimApart(p *seam, rest *Tree) error {
	var copies [page.MaxLevels]arena.Slot
	lowerRoot, upperRoot := p.rootLevel(lower), p.rootLevel(upper)
	for level := range upperRoot + 1 {
		if p.entries[level][upper] == 0 {
			continue
		}
		slot, n, err := rest.take(false)
		if err != nil {
			for _, slot := range copies {
				rest.free(slot)
			}
			return err
		}
		copies[level] = slot
		n.Prefetch() // so that the misses of all the copies overlap
		p.steps[level].node.Prefetch()
	}
	for level, slot := range copies[:upperRoot+1] {
		if slot == 0 {
			continue
		}
		n := t.node(slot)
		if n.CopyFrom(p.steps[level].node); level > 0 && copies[level-1] != 0 {
			n.SetEdge(int(p.steps[level].index), page.Edge{Child: copies[level-1], Entries: p.entries[level-1][upper]})
		}
		n.Trim(p.across(upper, level))
	}
	for level, at := range p.levels() {
		if level > 0 { // a separator that neither side keeps
			t.retireChains(at.node, p.border(lower, level), min(p.border(upper, level)+1, at.node.Count()))
		}
		if level > lowerRoot || p.entries[level][lower] == 0 {
			t.retire(at.slot)
			continue
		}
		if level > 0 {
			at.node.EdgeInPlace(int(at.index)).Entries = p.entries[level-1][lower]
		}
		at.node.Trim(p.across(lower, level))
		at.node.Publish(at.node.Version())
	}
	rest.swapRoot(copies[upperRoot], t.length-p.rank())
	t.swapRoot(p.steps[lowerRoot].slot, p.rank())
	return nil
}
