package tree

import (
	"fmt"
	"math"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// Keys that arrive in ascending order need no descent. A split at the tree's end
// leaves a hint, t.last; retiring that leaf, or a key that does not belong after
// it, takes the hint away. So other orders pay for one load.

// maxCounted is the most entries that an edge can count.
const maxCounted = math.MaxUint32

var errTooMany = fmt.Errorf("%w: an unsync map holds at most %d entries", fault.ErrFull, int64(maxCounted))

// lastLeaf returns the hinted leaf, or blank.
func (t *Tree) lastLeaf() (*page.Node, page.Version) {
	slot := t.last.Load()
	leaf := t.node(arena.Slot(slot))
	version := leaf.Version()
	if slot == 0 || t.last.Load() != slot || t.isFrozen(leaf) || t.length >= maxCounted {
		return &blank, page.Stale
	}
	return leaf, version
}

// tryAppend puts an entry at the end of the hinted leaf, if it belongs and fits.
func (t *Tree) tryAppend(w *write) (done bool, err error) {
	leaf, version := t.lastLeaf()
	count := leaf.Count()
	if count == 0 || !leaf.EndsBelow(t.table, w.Key) {
		t.last.Store(0)
		return false, nil
	}
	if !t.latch(leaf, version) {
		return false, nil
	}
	if !leaf.Accepts(count, false, &w.entry) {
		t.unlatch(leaf, version)
		return false, nil
	}
	w.Found = false
	if err = t.editLeaf(w, Place{Leaf: leaf, Version: version, Index: count}, count); err == nil {
		t.countEnd(true, 1)
	}
	return true, err
}
