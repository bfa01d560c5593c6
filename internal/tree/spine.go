package tree

import "github.com/offheap-go/bbtree/page"

// RemoveEnd removes the entry that End found, or returns false if it has changed
// or that takes Apply. It lets the leaf run low, since more pops are likely.
func (t *Tree) RemoveEnd(at Place, last bool) (done bool) {
	if t.log != nil {
		return false
	}
	leaf, counter, added := at.Leaf, t.enter(), 0
	if done = !t.isFrozen(leaf) && leaf.Count() > 1 && t.latchEarlier(leaf, at.Version); done {
		added = -1
		if leaf.Kind == page.Slotted {
			t.retireChains(leaf, at.Index, at.Index+1)
		}
		leaf.Remove(at.Index, at.Index+1)
		leaf.Publish(at.Version)
		t.countEnd(last, -1)
	}
	t.leave(counter, added)
	return done
}

// A spine is the way to one end of a counted tree, kept so that a run of appends
// or pops need not find it again.
type spine struct {
	writes uint64 // it holds while the tree has made this many
	last   bool
	leaf   *page.Node
	top    int
	edges  [page.MaxLevels]*page.Edge // by level
}

func (t *Tree) knownSpine(last bool) *spine {
	if t.trail == nil {
		return nil
	}
	if s := &t.trail.spine; s.writes == t.writes && s.last == last && s.leaf != nil {
		return s
	}
	return nil
}

// countEnd adds to the counts along the tree's left edge, or its right, for a
// write that changes nothing else above its leaf.
func (t *Tree) countEnd(last bool, added int) {
	if !t.counted || t.trail == nil {
		return
	}
	s := &t.trail.spine
	if t.knownSpine(last) == nil {
		n := t.node(t.Root())
		s.last, s.top = last, int(n.Level)
		for level := s.top; level > 0; level-- {
			s.edges[level] = n.EdgeInPlace(n.EndIndex(last))
			n = t.node(s.edges[level].Child)
		}
		s.leaf = n
	}
	for _, edge := range s.edges[1 : s.top+1] {
		edge.Entries += uint32(added)
	}
	s.writes = t.writes + 1 // leave counts this one
}
