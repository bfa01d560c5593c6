package tree

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Lease is its users' hold on a snapshot. If they forget it, the collector closes
// the snapshot. Leases are reused, since registering a cleanup costs more than all
// the rest of a snapshot.
//
// Until a tree is next written it offers its newest lease to further users, and keeps that
// snapshot open, which costs no slot. A reader that races its own Return so finds either
// the entries that it expects, or a snapshot that is closed for good.
type Lease struct {
	held *atomic.Pointer[Tree] // apart, for the cleanup to hold
}

// mostJoiners keeps the counts of users from overflowing, however many are forgotten.
const mostJoiners = 1 << 20

var leases = sync.Pool{New: func() any {
	l := &Lease{new(atomic.Pointer[Tree])}
	runtime.AddCleanup(l, closeHeld, l.held)
	return l
}}

func closeHeld(held *atomic.Pointer[Tree]) {
	if s := held.Load(); s != nil {
		StoreRelease(held, nil)
		s.origin.release(s)
	}
}

// Lease returns a snapshot of t's present entries, and the hold on it.
func (t *Tree) Lease() (*Tree, *Lease, error) {
	if l := t.offer.Load(); l != nil {
		if t.shared {
			t.mu.Lock()
		}
		s := t.joinOffer(l)
		if t.shared {
			t.mu.Unlock()
		}
		if s != nil {
			return s, l, nil
		}
	}
	s, err := t.Snapshot()
	if err != nil {
		return nil, nil, err
	}
	l := leases.Get().(*Lease)
	StoreRelease(l.held, s)
	if !t.shared {
		StoreRelease(&t.offer, l) // Snapshot has withdrawn the last
		return s, l, nil
	}
	t.replaceOffer(l)
	// A writer changes the root and then looks for an offer, so one of the two sees the other.
	if !s.isCurrent() {
		t.withdrawOffer()
	}
	return s, l, nil
}

// isCurrent reports whether a snapshot has its origin's present entries. Its root
// is frozen, so any write would have replaced that first.
func (t *Tree) isCurrent() bool {
	return t.Root() == t.origin.Root() && t.IsOpen() && t.origin.IsOpen()
}

// joinOffer adds a user to a lease, if it is still on offer. With one writer that takes no
// lock, since only the tree's own callers withdraw an offer, and never its snapshots' readers.
func (t *Tree) joinOffer(l *Lease) *Tree {
	s := l.held.Load()
	if t.offer.Load() != l || !s.isCurrent() || s.joiners.Load() == mostJoiners {
		return nil
	}
	StoreRelease(&s.joiners, s.joiners.Load()+1)
	return s
}

// Return gives up one user's hold, and makes the snapshot's walks check that theirs stands.
// The caller must forget the lease, or its next users' cleanup would wait for the caller's.
func (l *Lease) Return(s *Tree) {
	s.origin.mu.Lock()
	unused := s.addUsers(-1) && s.origin.offer.Load() != l
	s.origin.mu.Unlock()
	if unused {
		l.end()
	} else {
		s.Interrupt()
	}
}

// addUsers counts a snapshot's users, under its origin's lock, and reports whether it is open
// and has none.
func (t *Tree) addUsers(count int32) (unused bool) {
	if !t.IsOpen() {
		return false
	}
	t.users += count
	t.origin.users += count
	return t.users == 0
}

// withdrawOffer lets no more users share the newest snapshot, and closes it if it has none.
func (t *Tree) withdrawOffer() {
	if t.offer.Load() != nil {
		t.replaceOffer(nil)
	}
}

func (t *Tree) replaceOffer(next *Lease) {
	t.mu.Lock()
	l := t.offer.Load()
	unused := l != nil && l.held.Load().addUsers(l.joiners())
	StoreRelease(&t.offer, next)
	t.mu.Unlock()
	if unused {
		l.end()
	}
}

func (l *Lease) joiners() int32 { return l.held.Load().joiners.Load() }

// snapshotUsers returns how many snapshots of t's origin are open, as their users count them.
func (t *Tree) snapshotUsers() int64 {
	origin := t.origin
	if t == origin || origin.shared {
		origin.withdrawOffer() // or the collector could not tell that it has been forgotten
	}
	origin.mu.Lock()
	defer origin.mu.Unlock()
	if l := origin.offer.Load(); l != nil {
		return int64(origin.users + l.joiners())
	}
	return int64(origin.users)
}

func (l *Lease) end() {
	closeHeld(l.held)
	leases.Put(l)
}
