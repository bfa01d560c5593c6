package view

import (
	"sync"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A walker copies batches of entries out of either engine.
type walker struct {
	batch *entry.Batch
	guard page.Guard // holds while the batch is still what comes next
	open  page.Guard // holds while the map is sure not to have been closed

	tree   tree.Walker
	pack   *packfile.Walker // made when it is first needed
	packed bool
	asked  int // for the last batch
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

const (
	// longestBatch is more than any leaf holds.
	longestBatch = 128
	// batchGrowth is how much longer each batch is than the last.
	batchGrowth = 4
)

func (w *walker) start(t *tree.Tree, f *packfile.File, lo, hi entry.Gap, backward, keysOnly bool) {
	if w.choose(f); w.packed {
		w.pack.Start(f, lo, hi, backward)
		w.pack.KeysOnly = keysOnly
	} else {
		w.tree.Start(t, lo, hi, backward, keysOnly)
	}
}

func (w *walker) choose(f *packfile.File) {
	if w.packed = f != nil; w.packed {
		if w.pack == nil {
			w.pack = new(packfile.Walker)
		}
		w.batch, w.guard = &w.pack.Batch, f.Guard()
	} else {
		w.batch = &w.tree.Batch
	}
}

// watch panics if the map is closed, and renews the guard against that. A leaf's
// version does not tell when a handle of a store is closed, or its map dropped.
func (m *Map[K, V]) watch(w *walker) {
	open := m.engine().WhileUnwritten()
	if m.pack != nil {
		open = m.pack.Guard()
	} else if m.engine() == tree.Empty {
		open = page.Broken() // its first write goes to a new tree
	}
	m.mustBeOpen()
	w.open = open
}

// fill replaces the batch, whose first used entries have been used, with up to
// most that follow them.
func (w *walker) fill(used, most int) {
	w.asked = most
	if w.packed {
		w.pack.Fill(used, most)
	} else {
		w.tree.Fill(used, most)
		w.guard = w.tree.Guard
	}
}

// refill is fill for a walk that goes on. Batches grow while they are used up,
// and are one entry while the map keeps changing under them.
func (w *walker) refill(used, most int) {
	if used < w.batch.Len || !w.guard.Holds() {
		most = 1
	} else {
		most = min(most, batchGrowth*w.asked)
	}
	w.fill(used, most)
}

// stop lets go of the engine.
func (w *walker) stop() {
	if w.guard, w.open = (page.Guard{}), (page.Guard{}); w.packed {
		w.pack.Stop()
	} else {
		w.tree.Stop()
	}
}

func (w *walker) release() {
	w.stop()
	walkers.Put(w)
}
