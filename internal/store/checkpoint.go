package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
)

// A replacement is a change too large for the log, which a checkpoint makes
// instead: all at once, when it is committed. The zero value changes nothing.
type replacement struct {
	loads []*load // new maps come in the order of their ids
	drops []*Map
	clean bool // no log continues the checkpoint
}

// A load is the whole new content of a map, built and not yet linked.
type load struct {
	*Map
	isNew   bool
	loader  *tree.Loader
	root    arena.Slot
	entries int64
}

func (r *replacement) listings() (listings []Listing) {
	for _, l := range r.loads {
		listings = append(listings, l.listing(l.root, l.entries))
	}
	return listings
}

// affected returns the listed maps that the replacement changes or drops.
func (r *replacement) affected() map[*Map]bool {
	affected := make(map[*Map]bool)
	for _, m := range r.drops {
		affected[m] = true
	}
	for _, l := range r.loads {
		if !l.isNew {
			affected[l.Map] = true
		}
	}
	return affected
}

// A cut is the store at one point in its history.
type cut struct {
	log      wal.Cut
	lastMap  wal.MapID
	listings []Listing
	pins     map[*Map]tree.Pin
	dropped  []*Map // before the cut
	held     []*Map // still paused, for a replacement
}

// cut pins every map but those that r affects, which it leaves paused. The
// caller holds s.mu.
func (s *Store) cut(r *replacement) *cut {
	affected := r.affected()
	c := &cut{lastMap: s.lastMap, listings: r.listings(), pins: make(map[*Map]tree.Pin, len(s.maps)), dropped: slices.Clone(s.dropped)}
	pause(s.maps)
	c.log = s.log.Cut()
	for _, m := range s.maps {
		if affected[m] {
			c.held = append(c.held, m)
			continue
		}
		pin := m.Tree.PinPaused()
		m.Tree.Resume()
		c.pins[m], c.listings = pin, append(c.listings, m.listing(pin.Root, pin.Entries))
	}
	slices.SortFunc(c.listings, func(a, b Listing) int { return cmp.Compare(a.ID, b.ID) })
	for _, l := range r.loads {
		c.lastMap = max(c.lastMap, l.ID)
	}
	return c
}

// checkpoint commits the store as it is now, with r's changes, and then frees
// what only the last checkpoint and the log held. The caller holds s.saving.
func (s *Store) checkpoint(r *replacement) error {
	if err := s.log.Err(); err != nil {
		return err
	}
	defer func() { s.savedAt = time.Now() }()
	replacing := len(r.loads)+len(r.drops) > 0
	s.mu.Lock()
	c := s.cut(r)
	if !replacing { // else a snapshot would pause the other maps, and wait with them for these
		s.mu.Unlock()
	}

	next := Commit{Log: s.committed.Log, Position: c.log.At, LastMap: c.lastMap}
	if r.clean {
		next.Log = 0
	}
	err := s.commit(c.listings, next)

	if replacing {
		var remains []tree.Remains
		if err == nil {
			remains = s.publish(r, c.pins)
			c.dropped = slices.Clone(s.dropped)
		}
		resume(c.held)
		s.mu.Unlock()
		release(remains)
	}
	for m, pin := range c.pins {
		if err == nil {
			m.pin, pin = pin, m.pin
		}
		pin.Release()
	}
	if err == nil {
		s.log.Release(c.log)
		s.dispose(c.dropped)
		s.workers.commits.Add(1)
	}
	return err
}

// publish makes a replacement visible, and pins the result if pins is not nil.
// The caller holds s.mu and has paused the affected maps.
func (s *Store) publish(r *replacement, pins map[*Map]tree.Pin) (remains []tree.Remains) {
	for _, m := range r.drops {
		s.shut(m)
	}
	for _, l := range r.loads {
		remains = append(remains, l.Tree.ReplacePaused(l.root, l.entries))
		if pins != nil {
			pins[l.Map] = l.Tree.PinPaused()
		}
		if l.isNew {
			s.add(l.Map)
		}
	}
	return remains
}

func release(remains []tree.Remains) {
	for _, r := range remains {
		r.Release()
	}
}

// dispose frees the slots of dropped maps that the file no longer lists. Those
// that a snapshot sees go when it is closed.
func (s *Store) dispose(dropped []*Map) {
	if len(dropped) == 0 {
		return
	}
	for _, m := range dropped {
		m.pin.Release()
		m.Tree.Dispose(m.remains)
		m.remains = 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Checkpoints are serial, so the maps dropped since are the list's tail.
	disposed, later := s.dropped[:len(dropped)], s.dropped[len(dropped):]
	s.dropped = slices.Concat(slices.DeleteFunc(disposed, func(m *Map) bool { return !m.Tree.HasSnapshots() }), later)
}

// handBack returns saved pages to the file's cache. The caller holds s.saving.
func (s *Store) handBack() {
	if s.log.Err() != nil {
		return
	}
	// A failure only leaves the pages where they were.
	_ = s.image.HandBack(s.committed.Slots, func(release func()) bool {
		if s.log.Err() != nil { // after a failed sync, the cache may lack what was saved
			return false
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		maps := slices.Concat(s.maps, s.dropped) // a Clear can outlast a Drop
		slices.SortFunc(maps, func(a, b *Map) int { return cmp.Compare(a.ID, b.ID) })
		pause(maps)
		defer resume(maps)
		release()
		return true
	})
}
