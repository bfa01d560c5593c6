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

// Beside returns the place of the entry just above a gap, or just below. It is sure
// that there is none if the gap is past that end of the tree.
func (t *Tree) Beside(g entry.Gap, below bool) (at Place, none bool) {
	leaf, version, index := t.seek(g, nil)
	return t.beside(leaf, version, index, below)
}

// BesideWord is Beside in the fixed layout, for the gap on a side of a key.
func (t *Tree) BesideWord(word int64, side entry.Side, below bool) (at Place, none bool) {
	leaf, version, index, found := findWord(t, word, nil)
	return t.beside(leaf, version, target{side: side}.below(index, found), below)
}

func (t *Tree) beside(leaf *page.Node, version page.Version, index int, below bool) (at Place, none bool) {
	if below {
		index--
	}
	if uint(index) < uint(leaf.Count()) {
		return Place{leaf, version, index, true}, false
	}
	end := t.End(!below)
	return Place{}, end.Leaf == leaf && end.Version == version && t.Valid(leaf, version)
}
