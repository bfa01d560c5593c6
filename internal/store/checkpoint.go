package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A replacement is a change too large for the log, which a checkpoint makes
// instead: all at once, when it is committed. The zero value changes nothing.
type replacement struct {
	loads []*load // new maps come in the order of their ids
	drops []*Map
	clean bool // no log continues the checkpoint
	idle  bool // no write is expected soon
	// Loads have been saved, and may yet be discarded. That needs their slots'
	// links, where the file has checksums, so no page may be handed back.
	loadsWait bool

	made    bool           // it has been, and
	remains []tree.Remains // these are to be released, with no lock held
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
	held     []*Map // still paused, for a replacement
}

// cut freezes every map but those that r affects, which it leaves paused. The
// caller holds s.mu.
func (s *Store) cut(r *replacement) *cut {
	affected := r.affected()
	c := &cut{lastMap: s.lastMap, listings: slices.Grow(r.listings(), len(s.maps))}
	pause(s.maps)
	c.log = s.log.Cut()
	s.image.Cut()
	for _, m := range s.maps {
		if affected[m] {
			c.held = append(c.held, m)
			continue
		}
		c.listings = append(c.listings, m.listing(m.Tree.FreezePaused()))
		m.Tree.Resume()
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
	start := time.Now()
	s.prepare()
	c, err := s.cutAndCommit(r)
	if err == nil {
		s.pace.advance(0.5)
		s.log.Release(c.log)
		if !r.clean && !r.loadsWait {
			s.handBack(r.idle || s.options.MaxUnsaved > 0)
		}
		s.image.Release()
		s.forgetDropped()
		s.counters.checkpoints.Add(1)
	}
	s.counters.checkpointTime.Add(int64(time.Since(start)))
	s.checkpointFailure.set(err)
	s.pace.end(err)
	return err
}

// prepare sets the writers' allowance. Under random writes they are about to copy
// the data a second time, so it first gives back the memory of the copy before.
func (s *Store) prepare() {
	u := s.image.Usage()
	s.pace.start(u, s.allowance(u, 0))
	resident := u.Pending
	if resident > 4*s.options.MinProgress {
		resident -= s.image.Shed()
	}
	s.pace.start(u, s.allowance(u, resident))
	freeChain(s.image, s.catalog)
	s.catalog = page.Ref{}
}

func (s *Store) cutAndCommit(r *replacement) (*cut, error) {
	replacing := len(r.loads)+len(r.drops) > 0
	s.mu.Lock()
	c := s.cut(r)
	if !replacing { // else a snapshot would pause the other maps, and wait with them for these
		s.mu.Unlock()
	}
	next := Commit{LastMap: c.lastMap}
	if !r.clean && !s.committed.Clean() {
		next.Log, next.Position, next.Keep = s.committed.Log, c.log.At, c.log.Keep
	}
	before := s.committed.Sequence
	err := s.commit(c.listings, next)
	if replacing {
		if s.committed.Sequence > before && s.failure == nil {
			s.publish(r)
		}
		resume(c.held)
		s.mu.Unlock()
	}
	return c, err
}

// publish makes a replacement visible. The caller holds s.mu and has paused the affected maps.
func (s *Store) publish(r *replacement) {
	for _, m := range r.drops {
		r.remains = append(r.remains, s.shut(m))
	}
	for _, l := range r.loads {
		r.remains = append(r.remains, l.Tree.ReplacePaused(l.root, l.entries))
		l.Tree.FreezePaused()
		if l.isNew {
			s.add(l.Map)
		}
	}
	r.made = true
}

// forgetDropped unlists the dropped maps whose slots are all free.
func (s *Store) forgetDropped() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropped = slices.DeleteFunc(s.dropped, func(m *Map) bool { return !m.Tree.IsClearing() && !m.Tree.HasSnapshots() })
}

// handBack returns saved pages to the file's cache. The caller holds s.saving, and
// the last checkpoint has succeeded.
func (s *Store) handBack(thorough bool) {
	if s.log.Err() != nil {
		return
	}
	// A failure only leaves the pages where they were.
	_ = s.image.HandBack(thorough, func(release func()) bool {
		if s.log.Err() != nil { // after a failed sync, the cache may lack what was saved
			return false
		}
		start := time.Now()
		s.withoutWriters(release)
		s.pace.advance(1.0 / 16)
		s.standAside(start)
		return true
	})
}

func (s *Store) withoutWriters(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps := slices.Concat(s.maps, s.dropped) // whose remains are released inside their gates
	slices.SortFunc(maps, func(a, b *Map) int { return cmp.Compare(a.ID, b.ID) })
	pause(maps)
	defer resume(maps)
	f()
}
