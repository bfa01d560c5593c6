package tree

import (
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// This file has what a store needs of its trees, beyond what their users do.

// FreezePaused is a checkpoint's cut of a paused tree. From now on writers copy
// the present nodes, as they would for a snapshot. They free the originals as
// usual: it is the arena that keeps those from being used again too soon.
func (t *Tree) FreezePaused() (root arena.Slot, entries int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.checkpointed = t.arena.Tick()
	StoreRelease(&t.frozen, t.checkpointed)
	return t.Root(), t.entries()
}

// mayBorrow reports whether a write may take slots from the reserve of a store's
// limit. An overwrite by no more bytes may: it frees as many as it takes.
func (t *Tree) mayBorrow(w *write) bool {
	for tries := 0; t.arena.HasReserve() && t.Root() != 0; tries++ {
		var oldLen int
		leaf, version, index, found := t.find(w.Key, nil)
		if found {
			old, ref := leaf.Value(index)
			oldLen = max(len(old), int(ref.Len))
		}
		if t.Valid(leaf, version) {
			return found && len(w.Value) <= oldLen && t.arena.CanLend(t.slotsToCopy(w))
		}
		backOff(tries)
	}
	return false
}

// slotsToCopy bounds the slots that an overwrite has yet to take.
func (t *Tree) slotsToCopy(w *write) int {
	slots := int(t.node(t.Root()).Level) + 1
	if w.entry.KeyRef.Head == 0 && w.entry.ValueRef.Head == 0 {
		slots += (len(w.Key)+len(w.Value))/(page.Size-page.HeaderSize) + 2
	}
	return slots
}

// ShutPaused closes a paused tree, and leaves its snapshots open. Resume, and
// then release the result.
func (t *Tree) ShutPaused() Remains {
	t.sweeps.begin()
	t.remains.Add(1)
	return Remains{t, t.markClosed(), t.arena.Generation()}
}

// Interrupt makes the loops over a shared tree or a snapshot check, before their
// next step, that the handle by which they read it is still open.
func (t *Tree) Interrupt() { atomic.AddUint64(&t.writes, 1) }

// HasSnapshots reports whether a snapshot of the tree is open.
func (t *Tree) HasSnapshots() bool { return t.newestSnapshot() != nil }

// IsClearing reports whether remains of the tree are yet to be released.
func (t *Tree) IsClearing() bool { return t.sweeps.count.Load() > 0 }

// CloseSnapshots closes the snapshots of a tree whose log is shut, and waits for the writers
// that are still building chains for it, or clearing it.
func (t *Tree) CloseSnapshots() {
	t.spilling.Lock()
	defer t.spilling.Unlock()
	t.sweeps.wait()
	t.closeSnapshots()
}

// Each calls f with every entry in order, until it fails. The bytes are valid
// during the call.
func (t *Tree) Each(f func(key, value []byte) error) (err error) {
	defer RecoverClosed(&err)
	const batch = 256
	var w Walker
	w.Start(t, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, false, false)
	for w.Fill(0, batch); w.Len > 0; w.Fill(w.Len, batch) {
		for i := range w.Len {
			if err := f(w.Key(i), w.Value(i)); err != nil {
				return err
			}
		}
	}
	return t.Err()
}
