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

// A leased snapshot counts its users, and adds onOffer while there may be more.
const (
	onOffer   = 1 << 30
	mostUsers = onOffer / 4
)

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
		// Meanwhile the lease may have been withdrawn, and even reused.
		if s := l.held.Load(); s != nil && s.origin == t && s.isCurrent() && s.addUser() {
			return s, l, nil
		}
	}
	s, err := t.Snapshot()
	if err != nil {
		return nil, nil, err
	}
	l := leases.Get().(*Lease)
	StoreRelease(l.held, s)
	StoreRelease(&s.users, onOffer+1)
	if !t.shared {
		StoreRelease(&t.offer, l) // Snapshot has withdrawn the last
		return s, l, nil
	}
	t.offer.Swap(l).withdraw()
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

func (t *Tree) addUser() bool {
	if !t.origin.shared { // then the offer stands, and users need no fence
		room := t.joined < mostUsers-1
		if room {
			t.joined++
		}
		return room
	}
	users := t.users.Load()
	return onOffer <= users && users < onOffer+mostUsers && t.users.CompareAndSwap(users, users+1)
}

// Return gives up one user's hold, and makes the snapshot's walks check that theirs stands.
// The caller must forget the lease, or its next users' cleanup would wait for the caller's.
func (l *Lease) Return(s *Tree) {
	switch users := s.users.Add(-1); {
	case users == 0:
		l.end()
		return
	case 0 < users && users <= mostUsers:
		s.origin.snapshots.Add(-1)
	}
	s.Interrupt()
}

// withdrawOffer lets no more users share the newest snapshot, and closes it if it has none.
func (t *Tree) withdrawOffer() {
	if t.offer.Load() != nil {
		t.offer.Swap(nil).withdraw()
	}
}

func (l *Lease) withdraw() {
	if l == nil {
		return
	}
	s := l.held.Load()
	switch users := s.users.Add(s.joined - onOffer); {
	case users == 0:
		l.end()
	case users > 1: // from now on each counts as a snapshot
		s.origin.snapshots.Add(users - 1)
	}
}

func (l *Lease) end() {
	closeHeld(l.held)
	leases.Put(l)
}
