package tree

import (
	"sync"
	"sync/atomic"
)

// history links an original tree to its snapshots, newest first. Each snapshot
// lists the retired slots that it sees and no newer one does.
type history struct {
	mu        sync.Mutex // the original's guards the whole list
	older     *Tree
	newer     *Tree
	offer     atomic.Pointer[Lease]
	users     int32        // of a snapshot; or of all the original's, but for the joiners of its offer
	joiners   atomic.Int32 // further users of a snapshot, until its offer is withdrawn
	snapshots atomic.Int32 // open, or still freeing their slots
	retired   slotList     // while it was the newest
	inherited *estate      // from newer ones that have closed

	checkpointed uint64 // the generation of the original's newest checkpoint, or 0
}

// derive returns a tree with t's entries, all of them frozen. t is paused.
func (t *Tree) derive(r role) (*Tree, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	d := &Tree{
		table: t.table, kernels: t.kernels, layout: t.layout, role: r, counted: t.counted,
		origin: t, arena: t.arena, limit: t.limit, id: t.id, length: t.entries(),
	}
	StoreRelease(&d.root, t.root.Load())
	StoreRelease(&d.frozen, t.arena.Tick())
	return d, nil
}

// A Storer is one of package atomic's types, S, which holds a T.
type Storer[S, T any] interface {
	*S
	Store(value T)
}

// Snapshot returns a read-only tree that keeps t's present entries until it is
// closed. It takes constant time.
func (t *Tree) Snapshot() (*Tree, error) {
	if t.shared {
		t.Pause()
		defer t.Resume()
	}
	return t.SnapshotPaused()
}

// SnapshotPaused is Snapshot for a caller that has paused t.
func (t *Tree) SnapshotPaused() (*Tree, error) {
	t.withdrawOffer()
	t.countSlots()
	s, err := t.derive(snapshot)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.older, s.newer, t.older = t.older, t, s
	if s.older != nil {
		s.older.newer = s
	}
	StoreRelease(&t.frozen, s.Generation())
	t.snapshots.Add(1)
	s.addUsers(1)
	return s, nil
}

// Generation returns the last generation that a snapshot sees.
func (t *Tree) Generation() uint64 { return t.frozen.Load() }

// Stable calls f with a tree that has t's entries and that no other goroutine
// changes.
func (t *Tree) Stable(f func(*Tree) error) error {
	if !t.shared {
		return f(t)
	}
	s, err := t.Snapshot()
	if err != nil {
		return err
	}
	defer s.Close()
	return f(s)
}

// keepForSnapshots gives retired slots to the newest snapshot, or frees those that it does not see.
func (t *Tree) keepForSnapshots(slots slotList) {
	t.withdrawOffer()
	var unseen slotList
	t.mu.Lock()
	for slot, n := range slots.drain(t.table) {
		if t.older != nil && t.older.isFrozen(n) {
			t.older.retired.push(slot, n)
		} else {
			unseen.push(slot, n)
		}
	}
	t.mu.Unlock()
	for slot := range unseen.drain(t.table) {
		t.free(slot)
	}
}

// release closes snapshot s, and frees the slots that no other sees.
func (t *Tree) release(s *Tree) {
	unseen, wasOpen := t.unlink(s)
	if !wasOpen {
		return
	}
	b := broom{t: t}
	for slot, n := range unseen.drain(t.table) {
		b.add(slot, n)
	}
	b.empty()
	t.snapshots.Add(-1)
}

func (t *Tree) unlink(s *Tree) (unseen slotList, wasOpen bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.Err() != nil {
		return 0, false
	}
	s.addUsers(-s.users) // they may have forgotten it, or their map is closing
	atomic.StoreUint64(&s.closed, 1)
	atomic.AddUint64(&s.writes, 1)
	s.newer.older = s.older
	if s.older != nil {
		s.older.newer = s.newer
	}
	unseen = s.bequeath()
	s.older, s.newer = nil, nil
	if t.older == nil {
		StoreRelease(&t.frozen, t.checkpointed)
	} else {
		StoreRelease(&t.frozen, max(t.older.Generation(), t.checkpointed))
	}
	return unseen, true
}

func (t *Tree) newestSnapshot() *Tree {
	t.withdrawOffer()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.older
}

func (t *Tree) closeSnapshots() {
	for s := t.newestSnapshot(); s != nil; s = t.newestSnapshot() {
		t.release(s)
	}
}
