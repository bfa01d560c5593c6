package tree

import (
	"fmt"
	"sync"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// A flank is all that lies to one side of a gap in a tree with one writer: at
// each level, a share of the node on the gap's path. The zero flank is empty.
type flank struct {
	height int
	shares [page.MaxLevels]share
}

// A share is a node's entries from one index up to another.
type share struct {
	slot     arena.Slot
	from, to int
	fence    fence // parts it from whatever comes between the flanks
}

func (s *share) empty() bool { return s.from == s.to }

// A fence is the separator of a branch's entry. The zero fence is none.
type fence struct {
	branch arena.Slot
	index  int
}

// A stitch makes one tree of a left flank and a right flank, either of which
// may be empty. It does every join, and any cut that trimming cannot. It climbs the
// seam between them: at each level it drafts the two shares, with the nodes that it
// last wrote in the middle, and writes that to fresh slots. Until it is committed,
// it has changed nothing.
type stitch struct {
	rebuild
	left, right flank
	root        arena.Slot
	opened      []arena.Slot // neighbours that were merged into the seam
}

var stitches = sync.Pool{New: func() any { return new(stitch) }}

// newStitch returns a stitch of two empty flanks, which takes its slots as t's.
func (t *Tree) newStitch(pastLimit bool) *stitch {
	s := stitches.Get().(*stitch)
	s.t, s.shrinking, s.bias = t, pastLimit, page.Even
	s.left.height, s.right.height = 0, 0
	s.fresh, s.dropped, s.opened = s.fresh[:0], s.dropped[:0], s.opened[:0]
	return s
}

// release ends the stitch, and frees what it built unless that was committed.
func (s *stitch) release() {
	for _, slot := range s.fresh {
		s.t.free(slot)
	}
	s.t = nil
	stitches.Put(s)
}

// below makes f what lies below the seam.
func (f *flank) below(p *seam) {
	f.height = p.top + 1
	for level, at := range p.levels() {
		f.shares[level] = share{slot: at.slot, to: int(at.index)}
		if level > 0 {
			f.shares[level].fence = fence{at.slot, int(at.index)}
		}
	}
}

// above makes f what lies above the seam.
func (f *flank) above(p *seam) {
	f.height = p.top + 1
	for level, at := range p.levels() {
		f.shares[level] = share{slot: at.slot, from: int(at.index), to: at.node.Count()}
		if level > 0 {
			f.shares[level].from++
			f.shares[level].fence = fence{at.slot, int(at.index) + 1}
		}
	}
}

// reaches reports whether the flank has anything left at a level or above it.
func (f *flank) reaches(level int) bool {
	for ; level < f.height; level++ {
		if !f.shares[level].empty() {
			return true
		}
	}
	return false
}

// build writes the seam's nodes and sets root, to 0 if both flanks are empty.
func (s *stitch) build() error {
	d := &s.draft
	d.Reset(s.t.layout, 0)
	for level := 0; ; level++ {
		s.addShare(&s.left, level)
		s.addShare(&s.right, level)
		if d.Len() > 0 && d.Sparse() {
			s.addNeighbour(level)
		}
		if last := !s.left.reaches(level+1) && !s.right.reaches(level+1); last && d.Len() == 0 {
			s.root = 0
			return nil
		} else if last && level > 0 && d.Len() == 1 {
			s.root = d.Edge(0).Child
			return nil
		}
		if level == page.MaxLevels {
			return fmt.Errorf("%w: the tree has %d levels", fault.ErrFull, page.MaxLevels)
		}
		if err := s.writeNodes(); err != nil {
			return err
		}
		s.draft, s.edges = s.edges, s.draft
	}
}

// addShare moves a flank's share of a level to its end of the draft.
func (s *stitch) addShare(f *flank, level int) {
	if level >= f.height || f.shares[level].empty() {
		return
	}
	t, d, part := s.t, &s.draft, &f.shares[level]
	at, after := d.Len(), d.Len()
	if f == &s.left {
		at, after = 0, part.to-part.from
	}
	meets, branch := d.Len() > 0, t.node(part.fence.branch)
	d.LoadRange(t.table, at, t.node(part.slot), part.from, part.to)
	part.from = part.to
	// The fence comes down between the two parts of a branch. Leaves need none.
	switch {
	case part.fence.branch == 0:
	case level > 0 && meets:
		s.spare = branch.Key(t.table, part.fence.index, s.spare[:0])
		d.SetKey(after, &page.Entry{Key: s.spare, KeyRef: branch.KeyRef(part.fence.index)})
	default:
		s.drop(branch.KeyRef(part.fence.index))
	}
}

// addNeighbour adds the next node on either side to a sparse draft, so that no
// series of cuts and joins leaves the tree tall or thin.
func (s *stitch) addNeighbour(level int) {
	for _, f := range [...]*flank{&s.left, &s.right} {
		if f.reaches(level + 1) {
			s.open(f, level)
			s.addShare(f, level)
			return
		}
	}
}

// open makes the flank's nearest node of a level its share, which was empty.
func (s *stitch) open(f *flank, level int) {
	parent := &f.shares[level+1]
	if parent.empty() {
		s.open(f, level+1)
	}
	nearest, between := parent.from, parent.fence
	if f == &s.left {
		parent.to--
		nearest, parent.fence = parent.to, fence{parent.slot, parent.to}
	} else {
		parent.from++
		parent.fence = fence{parent.slot, parent.from}
	}
	slot := s.t.node(parent.slot).Edge(nearest).Child
	f.shares[level] = share{slot: slot, to: s.t.node(slot).Count(), fence: between}
	s.opened = append(s.opened, slot)
}

// commit gives the stitch's tree its new root. The nodes of the seams that the
// flanks came from are left for the caller to retire.
func (s *stitch) commit(entries int64) {
	s.t.swapRoot(s.root, entries)
	s.fresh = s.fresh[:0]
	for _, slot := range s.opened {
		s.t.retire(slot)
	}
	for _, head := range s.dropped {
		s.t.retire(head)
	}
}
