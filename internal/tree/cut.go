package tree

import (
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// rank returns how many entries are below the seam.
func (p *seam) rank() int64 { return int64(p.rankOf(int(p.steps[0].index))) }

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
func (t *Tree) cutBetween(from, to *seam) error {
	removed := to.rank() - from.rank()
	if removed <= 0 {
		return nil
	}
	s := t.newStitch(true)
	defer s.release()
	s.left.below(from)
	s.right.above(to)
	if err := s.build(); err != nil {
		return err
	}
	s.commit(t.length - removed)
	inner := s.spareSlots[:0]
	for level, first := range from.levels() {
		if last := to.steps[level]; first.slot == last.slot {
			inner = t.unlinkBetween(inner, first.slot, int(first.index), int(last.index))
		} else {
			inner = t.unlinkBetween(inner, first.slot, int(first.index), first.node.Count())
			inner = t.unlinkBetween(inner, last.slot, -min(level, 1), int(last.index))
		}
	}
	t.sweep(inner, removed)
	s.spareSlots = inner
	return nil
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

// manyEntries take far longer to free than a goroutine takes to start.
const manyEntries = 1 << 13

// sweep retires subtrees that held about so many entries. It leaves a great many
// to another goroutine, unless the arena is the user's own, whose figures and
// limit must be exact at once. Whatever needs the tree's own figure waits.
func (t *Tree) sweep(subtrees []arena.Slot, entries int64) {
	if entries < manyEntries || t.arena != arena.Shared() || !t.ownsAlone() {
		t.dropSubtrees(subtrees)
		return
	}
	own := slices.Clone(subtrees)
	t.sweeping.Go(func() { t.dropSubtrees(own) })
}

func (t *Tree) dropSubtrees(roots []arena.Slot) {
	for _, root := range roots {
		t.dropSubtree(root)
	}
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
	t.sweeping.Wait()
	lower, upper := t.newStitch(true), rest.newStitch(false)
	defer lower.release()
	defer upper.release()
	lower.left.below(p)
	upper.right.above(p)
	if err := upper.build(); err != nil {
		return err
	}
	if err := lower.build(); err != nil {
		return err
	}
	kept := p.rank()
	upper.commit(t.length - kept)
	lower.commit(kept)
	t.retireSeam(p)
	t.shareSlots(rest)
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
