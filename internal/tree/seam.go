package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A seam is a gap's path in a tree with one writer. Its last index is the number
// of its leaf's entries that are below the gap.
type seam struct {
	path
	// entries counts those on each side of the gap, under the node of each level.
	entries [page.MaxLevels][2]uint32
}

// A side is one of a seam's.
type side int

const (
	lower side = iota
	upper
)

// find makes the seam that of a gap in a tree that has a root.
func (p *seam) find(t *Tree, g entry.Gap) {
	leaf, _, below := t.seek(g, &p.path)
	p.steps[0].index = int32(below)
	for level, all := 0, uint32(leaf.Count()); ; {
		p.entries[level] = [...]uint32{lower: uint32(below), upper: all - uint32(below)}
		if level++; level > p.top {
			return
		}
		at := &p.steps[level]
		below += at.node.EntriesBefore(int(at.index))
		if all = uint32(t.length); level < p.top {
			all = p.steps[level+1].node.Edge(int(p.steps[level+1].index)).Entries
		}
	}
}

func (p *seam) levels() []step { return p.steps[:p.top+1] }

// rank returns how many entries are below the seam.
func (p *seam) rank() int64 { return int64(p.entries[p.top][lower]) }

// border returns the index at which one side of a level's node ends or starts. The
// edge that the seam takes belongs to each side that has entries under it.
func (p *seam) border(s side, level int) int {
	index := int(p.steps[level].index)
	if level > 0 && (p.entries[level-1][s] > 0) == (s == lower) {
		index++
	}
	return index
}

// across returns the range of a level's node that is not on that side.
func (p *seam) across(s side, level int) (i, j int) {
	if s == lower {
		return p.border(s, level), p.steps[level].node.Count()
	}
	return 0, p.border(s, level)
}

// rootLevel returns the level of the lowest node that has all of one side.
func (p *seam) rootLevel(s side) (level int) {
	for p.entries[level][s] < p.entries[p.top][s] {
		level++
	}
	return level
}

// retireSeam retires the nodes of a seam, and nothing that they link.
func (t *Tree) retireSeam(p *seam) {
	for _, at := range p.levels() {
		t.retire(at.slot)
	}
}
