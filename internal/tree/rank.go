package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// Rank returns how many entries of a counted tree are below the gap.
func (t *Tree) Rank(g entry.Gap) int {
	var p path
	_, _, index := t.seek(g, &p)
	rank := p.rankOf(index)
	t.MustBeOpen()
	return rank
}

// rankOf returns how many entries come before one of the path's leaf.
func (p *path) rankOf(index int) int {
	rank := index
	for _, at := range p.steps[1 : p.top+1] {
		for i := range int(at.index) {
			rank += int(at.node.Edge(i).Entries)
		}
	}
	return rank
}

// StartAt starts a forward walk of a counted tree at an index below its Len.
func (w *Walker) StartAt(t *Tree, index int) {
	w.Start(t, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, false, false)
	d := t.start()
	w.path.top = d.level
	for d.level > 0 {
		d.index, index = childAt(d.node, index)
		w.path.steps[d.level] = d.step
		d.aim(t, int(d.index))
		d.node.Prefetch()
		d.arrive()
	}
	*w.leaf() = d.step
	w.enterLeaf(d.version, index)
}

// childAt returns the edge of a branch that leads to an index, and the index
// within that child.
func childAt(branch *page.Node, index int) (edge int32, within int) {
	for last := int32(branch.Count() - 1); edge < last; edge++ {
		entries := int(branch.Edge(int(edge)).Entries)
		if index < entries {
			break
		}
		index -= entries
	}
	return edge, index
}

// recount adds to the counts on the path's edges, from a level up.
func (t *Tree) recount(p *path, level, added int) {
	if !t.counted || p == nil {
		return
	}
	for i := level; i <= p.top; i++ {
		at := &p.steps[i%page.MaxLevels]
		at.node.AddEntries(int(at.index), added)
	}
}
