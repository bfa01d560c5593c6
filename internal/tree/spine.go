package tree

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// A spine is the way to one end of a counted tree. It holds until a write goes
// beyond its leaf.
type spine struct {
	shape uint64 // Tree.shape, when it was found
	leaf  *page.Node
	top   int
	edges [page.MaxLevels]*page.Edge // by level
}

// shape counts the writes that may have changed a branch of a tree with a trail.
func (t *Tree) shape() uint64 { return t.writes - t.trail.edits }

// leaveLeaf is leave for a write that has moved no edge.
func (t *Tree) leaveLeaf(counter *atomic.Int64, added int) {
	if t.leave(counter, added); t.trail != nil {
		t.trail.edits++
	}
}

func (tr *trail) spine(last bool) *spine {
	if last {
		return &tr.back
	}
	return &tr.front
}

func (t *Tree) knownSpine(last bool) *spine {
	if t.trail == nil {
		return nil
	}
	if s := t.trail.spine(last); s.shape == t.shape() && s.leaf != nil {
		return s
	}
	return nil
}

// maxCounted is the most entries that an edge can count.
const maxCounted = math.MaxUint32

var errTooMany = fmt.Errorf("%w: an unsync map holds at most %d entries", fault.ErrFull, int64(maxCounted))

// countEnd adds to the counts along the tree's left edge, or its right.
func (t *Tree) countEnd(last bool, added int) {
	if !t.counted || t.trail == nil {
		return
	}
	s := t.knownSpine(last)
	if s == nil {
		s = t.findSpine(last)
	}
	for _, edge := range s.edges[1 : s.top+1] {
		edge.Entries += uint32(added)
	}
}

func (t *Tree) findSpine(last bool) *spine {
	s, n := t.trail.spine(last), t.node(t.Root())
	s.shape, s.top = t.shape(), int(n.Level)
	for level := s.top; level > 0; level-- {
		s.edges[level] = n.EdgeInPlace(n.EndIndex(last))
		n = t.node(s.edges[level].Child)
	}
	s.leaf = n
	return s
}

// aboveEnd returns the last two steps of the way to an end of the tree. The parent
// has no node if the leaf is the root.
func (t *Tree) aboveEnd(last bool) (parent, leaf step) {
	var d descent
	for d.start(t); d.level > 0; d.arrive() {
		d.index = int32(d.node.EndIndex(last))
		parent = d.step
		d.aim(t, int(d.index))
	}
	return parent, d.step
}
