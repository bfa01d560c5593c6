package salvage

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// An orphan is an intact leaf that nothing links. Either its branch is lost, or
// it is stale: free space still holds the leaves of earlier checkpoints.
//
// A live leaf is in every checkpoint since its birth. So a leaf is stale if a
// younger one has keys among its own, or if a younger branch sends its keys
// elsewhere. The same birth proves nothing, since closing a store moves nodes
// within one generation. And no such rule proves a leaf live: one whose keys were
// all deleted may have left no witness.
type orphan struct {
	slot        arena.Slot
	birth       uint64
	first, last []byte
	stale       bool
}

// unlinkedNodes returns the sealed nodes of a map that no walk has used.
func (r *rescue) unlinkedNodes() map[wal.MapID][]arena.Slot {
	if r.unlinked == nil {
		r.unlinked = make(map[wal.MapID][]arena.Slot)
		for slot := arena.Slot(store.HeaderSlots); slot < r.Slots(); slot++ {
			if n := r.Node(slot); !r.used[slot] && n.WellFormed() && r.Sealed(slot) {
				r.unlinked[n.Owner] = append(r.unlinked[n.Owner], slot)
			}
		}
	}
	return r.unlinked
}

// writtenOnce reports whether the file has had one checkpoint only, as a backup
// has, and so has no stale slots.
func (r *rescue) writtenOnce() bool { return r.Checkpoint.Sequence == 1 }

// fillHoles adopts the orphans that may have been under lost branches.
func (w *walk) fillHoles() error {
	if len(w.holes) == 0 {
		return nil
	}
	orphans, branches := w.findOrphans()
	for _, branch := range branches {
		w.markBypassed(orphans, branch)
	}
	for _, i := range markOverlapped(orphans) {
		o := orphans[i]
		h := w.holeAround(o)
		if o.stale || h == nil {
			continue
		}
		twin := i > 0 && orphans[i-1].birth == o.birth && bytes.Equal(orphans[i-1].first, o.first)
		found, err := w.adopt(o.slot, twin)
		if err != nil {
			return err
		}
		w.Losses[h.loss].Found += found
		w.Losses[h.loss].Unconfirmed = !w.writtenOnce()
	}
	return nil
}

// adopt takes an orphan's entries, if the options allow, and returns how many it
// adds. A twin is the copy that moving a leaf left behind: it may have a chain
// that the other has lost, but what it lacks itself is no loss.
func (w *walk) adopt(slot arena.Slot, twin bool) (found int64, err error) {
	if w.ConfirmedOnly && !w.writtenOnce() {
		if twin {
			return 0, nil
		}
		return int64(w.Node(slot).Count()), nil
	}
	recovered, losses := w.Recovered, len(w.Losses)
	w.use(slot)
	if err = w.leaf(slot); twin {
		w.Losses = w.Losses[:losses]
	}
	return w.Recovered - recovered, err
}

// findOrphans returns the orphans in the order of their first keys, and the
// unlinked branches of the level above.
func (w *walk) findOrphans() (orphans []orphan, branches []*page.Node) {
	for _, slot := range w.unlinkedNodes()[w.id] {
		n := w.Node(slot)
		if n.Validate(w.Type.Layout, 1) == nil {
			branches = append(branches, n)
		} else if n.Validate(w.Type.Layout, 0) == nil {
			if first, last, ok := w.ends(n); ok {
				orphans = append(orphans, orphan{slot: slot, birth: n.Birth, first: first, last: last})
			}
		}
	}
	slices.SortFunc(orphans, func(a, b orphan) int {
		return cmp.Or(bytes.Compare(a.first, b.first), cmp.Compare(a.birth, b.birth), cmp.Compare(a.slot, b.slot))
	})
	return orphans, branches
}

// markBypassed marks the orphans that start between two separators of a younger
// branch, and are not its child there.
func (w *walk) markBypassed(orphans []orphan, branch *page.Node) {
	from := -1 // the first orphan at or above the separator before
	for i := 1; i < branch.Count(); i++ {
		// The chain of a stale branch's separator may be another's by now.
		if branch.KeyRef(i).Head != 0 {
			from = -1
			continue
		}
		w.key = branch.Key(w.Checkpoint.Table(), i, w.key[:0])
		to := sort.Search(len(orphans), func(j int) bool { return bytes.Compare(orphans[j].first, w.key) >= 0 })
		for j := from; 0 <= j && j < to; j++ {
			if o := &orphans[j]; o.birth < branch.Birth && o.slot != branch.Edge(i-1).Child {
				o.stale = true
			}
		}
		from = to
	}
}

// markOverlapped marks the orphans that overlap a younger one, and returns the
// indexes of all, the youngest first.
func markOverlapped(orphans []orphan) []int {
	order := make([]int, len(orphans))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(orphans[j].birth, orphans[i].birth) })
	// Two leaves overlap exactly if some leaf's first key is within both.
	youngest := make([]uint64, len(orphans)) // birth of a leaf around each first key
	for _, i := range order {
		o := &orphans[i]
		for j := i; j < len(orphans) && bytes.Compare(orphans[j].first, o.last) <= 0; j++ {
			o.stale = o.stale || youngest[j] > o.birth
			youngest[j] = max(youngest[j], o.birth)
		}
	}
	return order
}

// holeAround returns the hole that has all of an orphan's keys, if there is one.
func (w *walk) holeAround(o orphan) *hole {
	first := entry.Gap{Key: o.first, Side: entry.Before}
	i := sort.Search(len(w.holes), func(i int) bool { return first.Compare(w.holes[i].hi) < 0 })
	if i < len(w.holes) && w.holes[i].holds(o.first) && w.holes[i].holds(o.last) {
		return &w.holes[i]
	}
	return nil
}
