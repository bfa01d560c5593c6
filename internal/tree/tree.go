// Package tree is the one B+-tree, over encoded keys and values.
//
// A tree has one writer, or is shared. A shared tree uses optimistic lock
// coupling: readers write nothing and validate versions, and writers latch the
// nodes that they change, never waiting while they hold one. Both run the same
// code; with one writer a latch is simply always granted.
//
// A write that fits its leaf edits it in place, and so do most that split or merge
// leaves. Any other builds replacements in fresh slots, from the leaf up, until it
// reaches a node that can take the change in place. That last step is the only one
// that anybody sees, so a write that fails has changed no entry.
//
// A snapshot is a read-only Tree with the same root. A node is frozen if it was
// born no later than the newest snapshot, and a writer thaws it by copying.
package tree

import (
	"sync"
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// Config describes a tree.
type Config struct {
	Arena  *arena.Arena
	Layout page.Layout
	Limit  int64 // on the bytes of its slots; 0 for none
	Shared bool  // else it has one writer, and its edges count entries
	ID     wal.MapID
}

type role uint8

const (
	original role = iota
	snapshot
	fork
)

// A Tree is an ordered map of byte strings. In the fixed layout, every key and
// value given to it must have the layout's width.
type Tree struct {
	// What every operation reads comes first, and what writers keep changing
	// last, on another cache line.
	closed  uint64 // atomic; first, to be aligned on 32-bit machines
	writes  uint64 // with one writer, how many it has made; aligned likewise
	table   *arena.Table
	root    atomic.Uint32 // 0 until the first write, and after Clear or Close
	kernels simd.Kernels
	layout  page.Layout
	last    atomic.Uint64 // a hint, or 0
	role    role
	shared  bool
	counted bool
	pairs   bool          // see HasPairs
	spilled bool          // with one writer: it has had chains, or a tree whose nodes it got has
	frozen  atomic.Uint64 // the generation of the newest snapshot or checkpoint, or 0
	trail   *trail        // a counted tree's, once it has a branch
	log     *wal.Log

	origin *Tree // whose slots these are; the tree itself, if original
	arena  *arena.Arena
	limit  int64
	id     wal.MapID

	estimated atomic.Bool // used is, until countSlots

	history
	spilling sync.RWMutex // read-held while chains exist that are not yet linked
	gate
	length int64        // with what the gate has counted, the number of entries
	used   atomic.Int64 // slots, those that only snapshots see included

	sweeps sweeps
}

// New returns an empty tree, which takes no slot until it is written to.
func New(c Config) (*Tree, error) {
	t := &Tree{
		table: c.Arena.Table(), kernels: simd.Level(), layout: c.Layout,
		shared: c.Shared, counted: !c.Shared, arena: c.Arena, limit: c.Limit, id: c.ID,
	}
	t.origin, t.pairs = t, !c.Shared && c.Layout.Kind == page.Fixed && c.Layout.ValueWidth == 8
	if err := c.Arena.Attach(t); err != nil {
		return nil, err
	}
	return t, nil
}

// These stand in, for reading, where a map has no tree yet or none any more.
var (
	Empty  = standIn(0)
	Closed = standIn(1)
)

func standIn(closed uint64) *Tree {
	t := &Tree{
		closed: closed, table: arena.Shared().Table(), layout: page.Layout{Kind: page.Slotted},
		shared: closed != 0, counted: true, arena: arena.Shared(),
	}
	t.origin = t
	return t
}

// SetLog makes every later write append to log. Nothing else may be using t, which
// is shared: the kernels that write a counted tree do not log.
func (t *Tree) SetLog(log *wal.Log) { t.log = log }

// Layout returns the layout of the tree's leaves.
func (t *Tree) Layout() page.Layout { return t.layout }

// Arena returns the arena that holds the tree.
func (t *Tree) Arena() *arena.Arena { return t.arena }

// Root returns the root's slot, or 0.
func (t *Tree) Root() arena.Slot { return arena.Slot(t.root.Load()) }

// Counted reports whether Rank and At can be used.
func (t *Tree) Counted() bool { return t.counted }

func (t *Tree) node(slot arena.Slot) *page.Node { return page.At(t.table, slot) }

// trails spares a cut the page fault of fresh heap, which is a third of its time.
var trails = sync.Pool{New: func() any { return new(trail) }}

func (t *Tree) setRoot(slot arena.Slot) {
	if t.counted && t.trail == nil && slot != 0 && t.node(slot).Level > 0 {
		t.trail = trails.Get().(*trail)
	}
	if t.shared {
		t.root.Swap(uint32(slot)) // as in Pause: a look for an offer follows
	} else {
		StoreRelease(&t.root, uint32(slot))
	}
}

// IsOpen reports whether the tree has not been closed.
func (t *Tree) IsOpen() bool { return atomic.LoadUint64(&t.closed) == 0 }

// Err returns ErrClosed if the tree is closed.
func (t *Tree) Err() error {
	if !t.IsOpen() {
		return fault.ErrClosed
	}
	return nil
}

// MustBeOpen panics with ErrClosed if the tree is closed.
func (t *Tree) MustBeOpen() {
	if !t.IsOpen() {
		panic(fault.ErrClosed)
	}
}

// Len returns the number of entries. Writes under way may not be counted yet.
func (t *Tree) Len() int {
	entries := t.entries()
	t.MustBeOpen()
	return int(max(entries, 0))
}

// LenUnshared is Len for the writer of a tree that has one.
func (t *Tree) LenUnshared() int64 { return t.length }

func (t *Tree) entries() int64 { return t.length + t.net() }

func (t *Tree) setEntries(entries int64) {
	if t.shared {
		t.home.Add((entries - t.entries()) << insideBits)
	} else {
		t.length = entries
		t.writes++
	}
}

// Stats is a tree's size.
type Stats struct {
	Entries, Height, Snapshots, Slots int64
}

// Stats takes constant time, except for the first time after a cut.
func (t *Tree) Stats() Stats {
	t.countSlots()
	stats := Stats{Snapshots: t.snapshotUsers(), Slots: t.origin.used.Load()}
	for tries := 0; !t.empty(); tries++ {
		var d descent
		d.start(t)
		level, count := d.node.Level, d.node.Count()
		if t.Valid(d.node, d.version) {
			stats.Height = int64(level) + int64(min(count, 1))
			break
		}
		backOff(tries)
	}
	stats.Entries = int64(t.Len())
	return stats
}

// Close frees the tree and closes its snapshots, or closes a snapshot. Readers
// that race it fail to validate, and then find it closed.
func (t *Tree) Close() error {
	if t.role == snapshot {
		t.origin.release(t)
		return nil
	}
	root := t.Abandon()
	t.closeSnapshots()
	t.dropSubtree(root)
	t.sweeps.wait()
	t.arena.Detach(t)
	t.arena.Trim()
	return nil
}

// Abandon waits for the writers and closes the tree, but frees nothing and
// leaves its snapshots open. It returns what was the root.
func (t *Tree) Abandon() arena.Slot {
	t.spilling.Lock()
	defer t.spilling.Unlock()
	t.Pause()
	defer t.Resume()
	return t.markClosed()
}

func (t *Tree) markClosed() (root arena.Slot) {
	atomic.StoreUint64(&t.closed, 1) // first, so that no reader takes it for empty
	atomic.AddUint64(&t.writes, 1)
	t.remains.Add(1)
	t.last.Store(0)
	if t.startSweep(); t.trail != nil {
		*t.trail = trail{}
		trails.Put(t.trail)
		t.trail = nil
	}
	return arena.Slot(t.root.Swap(0))
}
