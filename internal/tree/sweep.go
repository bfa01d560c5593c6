package tree

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// A broom frees many slots, with one visit to the arena for each panful.
type broom struct {
	t       *Tree
	spilled bool // t's, which its writer may set meanwhile
	count   int
	pan     [64]arena.Slot
}

// add frees a node or a whole chain, by the time that the broom is emptied.
func (b *broom) add(slot arena.Slot, n *page.Node) {
	if n.Kind == page.Overflow {
		b.t.free(slot)
		return
	}
	n.MarkObsolete()
	b.pan[b.count] = slot
	if b.count++; b.count == len(b.pan) {
		b.empty()
	}
}

// addSubtree frees everything from a slot down, which nobody sees.
func (b *broom) addSubtree(slot arena.Slot) {
	n := b.t.node(slot)
	if b.spilled {
		b.t.retireChains(n, 0, n.Count())
	}
	for i := 0; n.Level > 0 && i < n.Count(); i++ {
		b.addSubtree(n.Edge(i).Child)
	}
	b.add(slot, n)
}

func (b *broom) empty() {
	if b.count > 0 {
		b.t.arena.Free(b.pan[:b.count]...)
		b.t.used.Add(-int64(b.count))
		b.count = 0
	}
}

// sweeps counts the goroutines that are freeing what a cut or Clear dropped. It is
// no WaitGroup, since a sweep that begins in a synctest bubble may end outside it.
type sweeps struct{ count atomic.Int32 }

func (s *sweeps) begin() { s.count.Add(1) }

func (s *sweeps) end() { s.count.Add(-1) }

func (s *sweeps) wait() {
	for tries := 0; s.count.Load() > 0; tries++ {
		backOff(tries)
	}
}

const (
	// manyEntries take longer to free than handing them to another goroutine does.
	manyEntries = 1 << 15
	// urgentSlots are worth waking a thread for at once, which takes longer than the cut.
	urgentSlots = 16 << 20 / page.Size
)

// sweep retires subtrees of a tree with one writer, which held about so many
// entries. It leaves a great many to another goroutine, unless the arena is the
// user's own, whose figures and limit must be exact at once. Whatever needs the
// tree's own figure waits.
func (t *Tree) sweep(subtrees []arena.Slot, entries int64) {
	switch {
	case !t.ownsAlone():
		for _, root := range subtrees {
			t.dropSubtree(root)
		}
	case entries < manyEntries || t.arena != arena.Shared():
		t.freeSubtrees(subtrees, t.spilled)
	default:
		t.sweepLater(slices.Clone(subtrees), entries)
	}
}

// sweepLater starts freeing at the next collection, as the heap would, or sooner when the
// tree takes a slot or is cut again.
func (t *Tree) sweepLater(subtrees []arena.Slot, entries int64) {
	t.startSweep()
	t.sweeps.begin()
	spilled := t.spilled
	t.trail.unswept = sync.OnceFunc(func() {
		t.freeSubtrees(subtrees, spilled)
		t.sweeps.end()
	})
	if float64(t.used.Load())*float64(entries)/float64(t.length+entries) >= urgentSlots {
		t.startSweep()
	} else {
		runtime.AddCleanup(new(*byte), func(sweep func()) { go sweep() }, t.trail.unswept)
	}
}

// startSweep is for the tree's writer.
func (t *Tree) startSweep() {
	if t.trail != nil && t.trail.unswept != nil {
		go t.trail.unswept()
		t.trail.unswept = nil
	}
}

// finishSweeps returns when all that cuts and Clear have dropped is free.
func (t *Tree) finishSweeps() {
	if t.trail != nil && t.trail.unswept != nil {
		t.trail.unswept()
	}
	t.sweeps.wait()
}

func (t *Tree) freeSubtrees(roots []arena.Slot, spilled bool) {
	b := broom{t: t, spilled: spilled}
	for _, root := range roots {
		b.addSubtree(root)
	}
	b.empty()
}
