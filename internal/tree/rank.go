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

// RankOf returns how many entries of a counted tree are below key, and whether it
// is present.
func (t *Tree) RankOf(key []byte) (rank int, found bool) {
	var p path
	_, _, index, found := t.find(key, &p)
	rank = p.rankOf(index)
	t.MustBeOpen()
	return rank, found
}

// rankOf returns how many entries come before one of the path's leaf.
func (p *path) rankOf(index int) int {
	rank := index
	for _, at := range p.steps[1 : p.top+1] {
		rank += at.node.EntriesBefore(int(at.index))
	}
	return rank
}

// At returns the place of the entry at an index of a counted tree, if it has one.
func (t *Tree) At(index int) Place {
	if uint64(index) >= uint64(t.length) {
		return Place{}
	}
	n, cold := t.node(t.Root()), t.WantsLanes()
	for level := n.Level; level > 0; level-- {
		var edge int
		edge, index = n.EdgeHolding(index)
		if n = t.node(n.Edge(edge).Child); cold && level <= 2 {
			n.Prefetch()
		}
	}
	return Place{n, n.Version(), index, true}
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
