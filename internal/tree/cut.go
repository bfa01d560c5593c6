package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// CutOut is DeleteRange for a tree with one writer. It rewrites only the nodes
// along the range's two ends, and drops whole the subtrees between them.
func (t *Tree) CutOut(lo, hi entry.Gap) (removed int, err error) {
	if t.Root() == 0 || lo.Compare(hi) >= 0 {
		return 0, t.Err()
	}
	var from, to seam
	from.find(t, lo)
	to.find(t, hi)
	if from.steps[0].slot != to.steps[0].slot {
		before := t.length
		if t.cutBetween(&from, &to) == nil {
			return int(before - t.length), nil
		}
	}
	// One leaf is edited in place, and a leaf at a time needs no fresh slots.
	return t.DeleteRange(lo, hi)
}

// cutBetween removes the entries between two seams, or fails and changes nothing.
func (t *Tree) cutBetween(from, to *seam) (err error) {
	removed := to.rank() - from.rank()
	if removed <= 0 {
		return nil
	}
	var space [256]arena.Slot
	inner, done := t.trimBetween(from, to, space[:0])
	if !done {
		if inner, err = t.stitchBetween(from, to, inner); err != nil {
			return err
		}
	}
	t.sweep(inner, removed)
	return nil
}

// stitchBetween is trimBetween for any two seams.
func (t *Tree) stitchBetween(from, to *seam, inner []arena.Slot) ([]arena.Slot, error) {
	s := t.newStitch(true)
	defer s.release()
	s.left.below(from)
	s.right.above(to)
	if err := s.build(); err != nil {
		return nil, err
	}
	s.commit(t.length - (to.rank() - from.rank()))
	for level, first := range from.levels() {
		if last := to.steps[level]; first.slot == last.slot {
			inner = t.unlinkBetween(inner, first.slot, int(first.index), int(last.index))
		} else {
			inner = t.unlinkBetween(inner, first.slot, int(first.index), first.node.Count())
			inner = t.unlinkBetween(inner, last.slot, -min(level, 1), int(last.index))
		}
	}
	return inner, nil
}

// unlinkBetween retires a node of a seam, with its chains between two places: gaps
// in a leaf, and in a branch, the edges that seams take. It appends the subtrees
// between them.
func (t *Tree) unlinkBetween(subtrees []arena.Slot, slot arena.Slot, i, j int) []arena.Slot {
	n := t.node(slot)
	if n.Level == 0 {
		t.retireChains(n, i, j)
	} else {
		t.retireChains(n, i+1, min(j+1, n.Count()))
		for child := i + 1; child < j; child++ {
			subtrees = append(subtrees, n.Edge(child).Child)
		}
	}
	t.retire(slot)
	return subtrees
}

// SplitOff moves the entries above a gap, from a tree with one writer, to a new
// tree like it. If it fails, nothing has changed.
func (t *Tree) SplitOff(at entry.Gap) (*Tree, error) {
	return t.fillNew(t.arena, t.limit, func(rest *Tree) error {
		if t.length == 0 {
			return nil
		}
		var p seam
		p.find(t, at)
		switch {
		case p.rank() == t.length:
			return nil
		case t.ownsAlone():
			return t.moveAbove(&p, rest)
		}
		if err := t.copyAbove(&p, rest); err != nil {
			return err
		}
		var end seam
		end.find(t, entry.Gap{Side: entry.End})
		return t.cutBetween(&p, &end)
	})
}

// moveAbove gives the nodes above a seam to an empty tree.
func (t *Tree) moveAbove(p *seam, rest *Tree) error {
	t.finishSweeps()
	var err error
	if t.standsAlone(p, lower) && t.standsAlone(p, upper) {
		err = t.trimApart(p, rest)
	} else {
		err = t.stitchApart(p, rest)
	}
	if err == nil {
		t.shareSlots(rest)
	}
	return err
}

// stitchApart is trimApart for any seam.
func (t *Tree) stitchApart(p *seam, rest *Tree) error {
	staying, leaving := t.newStitch(true), rest.newStitch(false)
	defer staying.release()
	defer leaving.release()
	staying.left.below(p)
	leaving.right.above(p)
	if err := leaving.build(); err != nil {
		return err
	}
	if err := staying.build(); err != nil {
		return err
	}
	kept := p.rank()
	leaving.commit(t.length - kept)
	staying.commit(kept)
	t.retireSeam(p)
	return nil
}

// copyAbove gives copies of the nodes above a seam to an empty tree.
func (t *Tree) copyAbove(p *seam, rest *Tree) error {
	s := t.newStitch(true)
	defer s.release()
	s.right.above(p)
	if err := s.build(); err != nil {
		return err
	}
	return rest.copyFrom(t, s.root, t.length-p.rank())
}
