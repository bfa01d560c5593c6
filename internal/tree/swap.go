package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// This file has the changes that take effect at once, by swapping the root of a
// paused tree.

// Fork returns a private, unlogged copy of a paused tree, in constant time.
// Write to it, and Publish or Discard it before the tree resumes.
func (t *Tree) Fork() (*Tree, error) {
	t.raceRelease()
	f, err := t.derive(fork)
	if err == nil {
		f.setRoot(f.Root())
	}
	return f, err
}

// Publish gives a fork's entries to its origin. It cannot fail.
func (t *Tree) Publish() {
	t.origin.swapRoot(t.Root(), t.entries())
	// Before any is freed, or a reader could follow a valid link to a reused slot.
	for slot := arena.Slot(t.retired); slot != 0; slot = arena.Slot(t.node(slot).Link) {
		if n := t.node(slot); n.Kind != page.Overflow {
			n.MarkObsolete()
		}
	}
	for slot := range t.retired.drain(t.table) {
		t.origin.retire(slot)
	}
}

// Discard frees what was written to a fork.
func (t *Tree) Discard() {
	t.eachBornAfter(t.Root(), t.Generation(), func(arena.Slot) bool { return true }, t.free)
}

func (t *Tree) swapRoot(root arena.Slot, entries int64) (old arena.Slot) {
	old = t.Root()
	t.last.Store(0)
	t.setRoot(root)
	t.setEntries(entries)
	return old
}

// Remains are the entries that a tree had before ReplacePaused.
type Remains struct {
	t     *Tree
	root  arena.Slot
	ended uint64 // snapshots of this generation and later do not see them
}

// ReplacePaused makes root, whose slots the tree has taken, the root of a paused
// and open tree. Resume, and then release the result: closing waits for that.
func (t *Tree) ReplacePaused(root arena.Slot, entries int64) Remains {
	t.raceRelease()
	t.sweeps.begin()
	t.remains.Add(1)
	return Remains{t, t.swapRoot(root, entries), t.arena.Generation()}
}

// Release retires the remains, while other writers go on. It changes slots, so it
// works inside the gate, but steps out whenever somebody wants to close that. In
// a file it dirties their pages, and so is paced as writes are.
func (r Remains) Release() {
	t := r.t
	counter, paced := t.enter(), t.log != nil
	t.eachBornAfter(r.root, 0, func(slot arena.Slot) bool {
		t.node(slot).MarkObsolete() // first, so that no reader trusts a node whose chains or children are gone
		return true
	}, func(slot arena.Slot) {
		if t.shut.Load() || paced && t.log.Alerted() {
			t.leave(counter, 0)
			if paced {
				paced = t.log.Admit(0) == nil
			}
			counter = t.enter()
		}
		if t.frozen.Load() < r.ended {
			t.retire(slot)
		} else if !r.keepForEarlierSnapshot(slot) {
			t.free(slot)
		}
	})
	t.leave(counter, 0)
	t.remains.Add(-1)
	t.sweeps.end()
	t.arena.Trim()
}

// keepForEarlierSnapshot passes over the snapshots taken since the replacement,
// which would hold the slot for nothing.
func (r Remains) keepForEarlierSnapshot(slot arena.Slot) (kept bool) {
	r.t.mu.Lock()
	defer r.t.mu.Unlock()
	heir, n := r.t.older, r.t.node(slot)
	for heir != nil && heir.Generation() >= r.ended {
		heir = heir.older
	}
	if kept = heir != nil && heir.isFrozen(n); kept {
		heir.retired.push(slot, n)
	}
	return kept
}

// Adopt gives a new tree the slots of a file, which the arena counts as in use.
func (t *Tree) Adopt(root arena.Slot, entries, slots int64) {
	t.swapRoot(root, entries)
	t.used.Store(slots)
}

// Clear removes every entry.
func (t *Tree) Clear() error {
	return t.await(t.logged(nil, func(ticket wal.Ticket) (end wal.Position, err error) {
		t.Pause()
		if err = t.Err(); err == nil && t.log != nil {
			end, err = t.log.Append(wal.Clear, t.id, nil, nil, ticket)
		}
		if err != nil {
			t.Resume()
			return 0, err
		}
		remains := t.ReplacePaused(0, 0)
		t.Resume()
		remains.Release()
		return end, nil
	}))
}
