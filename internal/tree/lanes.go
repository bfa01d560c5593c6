package tree

import (
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// MaxLanes is how many keys descend together.
const MaxLanes = 32

// laneSlots is the size of the smallest tree for which lanes pay: one that has
// outgrown a second-level cache.
const laneSlots = 2048

// A Lane is one key's descent among many.
type Lane struct {
	Key  []byte // in the slotted layout
	Word int64  // in the fixed
	Place

	d      descent    // for the twin
	parent *page.Node //nolint:unused // for the kernel
}

// WantsLanes reports whether FindMany is faster than one key at a time.
func (t *Tree) WantsLanes() bool { return t.origin.used.Load() >= laneSlots }

// FindMany sets the Place of each lane's key. The lanes take turns, a level at a
// time, each prefetching the node that it reads next, so that their cache misses
// overlap.
func (t *Tree) FindMany(lanes []Lane) {
	if t.layout.Kind == page.Fixed {
		findWords(t, lanes)
	} else {
		findManyGo(t, lanes)
	}
}

func findManyGo(t *Tree, lanes []Lane) {
	var root descent
	root.start(t)
	for i := range lanes {
		lanes[i].d = root
	}
	for level := root.level; level >= 0; level-- {
		for i := range lanes {
			lane := &lanes[i]
			d := &lane.d
			if level < root.level {
				d.arrive()
			}
			index, found := t.search(d.node, target{&lane.Key, lane.Word, entry.Before})
			if level == 0 {
				lane.Place = Place{d.node, d.version, index, found}
				continue
			}
			d.aim(t, page.ChildIndex(index, found))
			if level <= 2 {
				d.node.Prefetch()
			}
		}
	}
}
