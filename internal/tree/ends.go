package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// These find one entry without a walk. Found is false in the result if it takes
// one after all; and as ever, nothing is sure until Valid says so.

// End returns the place of the tree's first entry, or its last.
func (t *Tree) End(last bool) Place {
	if s := t.knownSpine(last); s != nil {
		return Place{s.leaf, s.leaf.Version(), s.leaf.EndIndex(last), s.leaf.Count() > 0}
	}
	slot := t.Root()
	n := t.node(slot)
	version := n.Version()
	if slot == 0 || t.Root() != slot {
		return Place{}
	}
	for level := n.Level % page.MaxLevels; level > 0; level-- {
		child := t.node(n.Edge(n.EndIndex(last)).Child)
		yield()
		childVersion := child.Version()
		if t.shared && !n.Unchanged(version) {
			return Place{}
		}
		n, version = child, childVersion
	}
	return Place{n, version, n.EndIndex(last), n.Count() > 0}
}

// Beside returns the place of the entry just above a gap, or just below, or is sure
// that there is none.
func (t *Tree) Beside(g entry.Gap, below bool) (at Place, none bool) {
	return t.beside(t.targetOf(&g), below)
}

// BesideWord is Beside in the fixed layout, for the gap on a side of a key.
func (t *Tree) BesideWord(word int64, side entry.Side, below bool) (at Place, none bool) {
	return t.beside(target{word: word, side: side}, below)
}

func (t *Tree) beside(to target, below bool) (at Place, none bool) {
	leaf, version, index := t.reach(to, nil)
	if at = placeBeside(leaf, version, index, below); at.Found {
		return at, false
	}
	if end := t.End(!below); end.Leaf == leaf && end.Version == version {
		return at, t.Valid(leaf, version)
	}
	return t.besideAcross(to, below)
}

func placeBeside(leaf *page.Node, version page.Version, index int, below bool) Place {
	if below {
		index--
	}
	return Place{leaf, version, index, uint(index) < uint(leaf.Count())}
}

// besideAcross descends again, and notes the way that leads on to the next leaf.
func (t *Tree) besideAcross(to target, below bool) (at Place, none bool) {
	var p path
	leaf, version, index := t.reach(to, &p)
	if at = placeBeside(leaf, version, index, below); at.Found {
		return at, false
	}
	step := 1
	if below {
		step = -1
	}
	if moved, _ := t.cross(&p, step); moved && t.Valid(leaf, version) { // or a key may have come between
		next := &p.steps[0]
		at = Place{next.node, next.version, int(next.index), next.node.Count() > 0}
	}
	return at, false
}
