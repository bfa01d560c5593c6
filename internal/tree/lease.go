package tree

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Lease is one user's hold on a snapshot. If it is forgotten, the collector
// closes the snapshot. Leases are reused, since registering a cleanup costs more
// than all the rest of a snapshot.
//
// A lease that comes back while its tree is still as it saw it goes idle: the
// snapshot stays open, holding no slot of its own, and serves the next user. The
// tree's first write ends it. A reader that races Return so finds either the
// entries that it expects, or a snapshot that is closed for good.
type Lease struct {
	held *atomic.Pointer[Tree] // apart, for the cleanup to hold
}

var leases = sync.Pool{New: func() any {
	l := &Lease{new(atomic.Pointer[Tree])}
	runtime.AddCleanup(l, closeHeld, l.held)
	return l
}}

func closeHeld(held *atomic.Pointer[Tree]) {
	if s := held.Swap(nil); s != nil {
		s.origin.release(s)
	}
}

// Lease returns a hold on a snapshot of t's present entries.
func (t *Tree) Lease() (*Lease, error) {
	if l := t.takeIdle(); l != nil {
		if l.Snapshot().isCurrent() {
			return l, nil
		}
		l.end()
	}
	s, err := t.Snapshot()
	if err != nil {
		return nil, err
	}
	l := leases.Get().(*Lease)
	l.held.Store(s)
	return l, nil
}

// Snapshot returns the tree that is held.
func (l *Lease) Snapshot() *Tree { return l.held.Load() }

// Return gives the lease up, and stops the walks of its snapshot. The caller must
// forget it, or its next user's cleanup would wait for the caller's.
func (l *Lease) Return() {
	s := l.Snapshot()
	if !s.isCurrent() {
		l.end()
		return
	}
	atomic.AddUint64(&s.writes, 1)
	if displaced := s.origin.idle.Swap(l); displaced != nil {
		displaced.end()
	}
	// A writer changes the root and then looks for an idle lease, so one of the two
	// sees the other.
	if !s.isCurrent() {
		s.origin.endIdle()
	}
}

func (l *Lease) end() {
	closeHeld(l.held)
	leases.Put(l)
}

// isCurrent reports whether a snapshot has its origin's present entries. Its root
// is frozen, so any write would have replaced that first.
func (t *Tree) isCurrent() bool {
	return t.Root() == t.origin.Root() && t.IsOpen() && t.origin.IsOpen()
}

func (t *Tree) takeIdle() *Lease {
	if t.idle.Load() == nil {
		return nil
	}
	return t.idle.Swap(nil)
}

// endIdle closes the snapshot that nobody holds, if there is one.
func (t *Tree) endIdle() {
	if l := t.takeIdle(); l != nil {
		l.end()
	}
}
