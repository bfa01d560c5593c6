package tree

import (
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// This file has what a store needs of its trees, beyond what their users do.

// A Pin is a checkpoint's snapshot. It keeps the slots that the file refers to
// from changing or being reused, and Stats does not count it.
type Pin struct {
	Root    arena.Slot
	Entries int64
	held    *Tree
}

// PinPaused pins the entries of a paused and open tree.
func (t *Tree) PinPaused() Pin {
	s, err := t.SnapshotPaused()
	if err != nil {
		panic(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.addUsers(-1)
	return Pin{s.Root(), s.entries(), s}
}

// Release ends the pin, if there is one.
func (p *Pin) Release() {
	if s := p.held; s != nil {
		s.origin.release(s)
	}
	*p = Pin{}
}

// mayBorrow reports whether a write may take slots from the reserve of a store's
// limit. An overwrite by no more bytes may: the next checkpoint pays them back.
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

// ShutPaused closes a paused tree, and returns its entries. It frees nothing,
// and leaves the tree's snapshots open.
func (t *Tree) ShutPaused() (root arena.Slot, entries int64) {
	entries = t.entries()
	return t.markClosed(), entries
}

// Dispose retires the entries that ShutPaused returned.
func (t *Tree) Dispose(root arena.Slot) {
	t.sweeping.Wait()
	t.dropSubtree(root)
}

// Interrupt makes the loops over a shared tree or a snapshot check, before their
// next step, that the handle by which they read it is still open.
func (t *Tree) Interrupt() { atomic.AddUint64(&t.writes, 1) }

// HasSnapshots reports whether a snapshot or pin of the tree is open.
func (t *Tree) HasSnapshots() bool { return t.newestSnapshot() != nil }

// CloseSnapshots closes the snapshots of a shut tree, and waits for the writers
// that are still building chains for it, or clearing it.
func (t *Tree) CloseSnapshots() {
	t.spilling.Lock()
	defer t.spilling.Unlock()
	t.sweeping.Wait()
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
