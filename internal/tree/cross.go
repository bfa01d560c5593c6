package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// reach is seek for a target.
func (t *Tree) reach(to target, p *path) (leaf *page.Node, version page.Version, index int) {
	found := false
	switch {
	case to.side == entry.Start || to.side == entry.End:
		leaf, version, index, found = t.descend(to, p)
	case t.layout.Kind == page.Fixed || to.key == nil: // Closed stands in for either layout
		leaf, version, index, found = findWord(t, to.word, p)
	default:
		leaf, version, index, found = findBytes(t, *to.key, p)
	}
	return leaf, version, to.below(index, found)
}

// cross moves a path to the next leaf or the one before, as step is 1 or -1, through
// the lowest ancestor that has one. If it does not, either it is sure that there is
// none or the path is out of date.
func (t *Tree) cross(p *path, step int) (moved, none bool) {
	for level := 1; level <= p.top; level++ {
		at := &p.steps[level]
		next := int(at.index) + step
		if uint(next) >= uint(at.node.Count()) {
			if !t.Valid(at.node, at.version) {
				return false, false
			}
			continue
		}
		for at.index = int32(next); level > 0; level-- {
			child := t.takeEdge(p, level)
			child.index = int32(child.node.EndIndex(step < 0))
		}
		return true, false
	}
	return false, true
}

// takeEdge follows the edge that a path has at a level.
func (t *Tree) takeEdge(p *path, level int) *step {
	at, child := &p.steps[level], &p.steps[level-1]
	child.slot = at.node.Edge(int(at.index)).Child
	child.node = t.node(child.slot)
	yield()
	if child.version = child.node.Version(); !at.node.Unchanged(at.version) {
		child.version = page.Stale
	}
	yield()
	return child
}
