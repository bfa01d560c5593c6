package store

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A checkpoint costs about as much as its unsaved slots, so these rules tie it
// to something in proportion: the log that it retires, or the time since the last.
const (
	// It is due when the log has grown as large as the unsaved bytes, and writers
	// wait for it at this many times that.
	backlogCap = 3

	// A slow writer dirties a slot per record. It gets a checkpoint after
	// minInterval, or as long as the unsaved bytes take at trickleRate.
	minInterval = 5 * time.Second
	trickleRate = 32 << 20 // bytes a second
	// A store that has had no write for as long is idle, and gets one at once. After
	// a shorter pause it would rewrite, and fault in again, all that each burst touches.
	tick      = time.Second
	idleTicks = int(minInterval / tick)
	// Less than this is not worth a checkpoint for memory's sake.
	minUnsaved = 4 << 20
)

// workers are the goroutines that sync and checkpoint in the background.
type workers struct {
	sync.WaitGroup
	stop, wake chan struct{}
	commits    atomic.Int64 // checkpoints so far
}

func (s *Store) startWorkers() {
	s.workers.stop, s.workers.wake = make(chan struct{}), make(chan struct{}, 1)
	s.workers.Go(s.checkpointLoop)
	if !s.options.SyncAlways {
		s.workers.Go(s.syncLoop)
	}
}

func (s *Store) stopWorkers() {
	if s.workers.stop != nil {
		close(s.workers.stop)
		s.workers.Wait()
	}
}

func (s *Store) syncLoop() {
	ticker := time.NewTicker(s.options.SyncEvery)
	defer ticker.Stop()
	for {
		select {
		case <-s.workers.stop:
			return
		case <-ticker.C:
			_ = s.log.Sync() // the log keeps the error for the next write
		}
	}
}

// checkpointLoop drops errors: the log still has every write, and writers get
// the error from their own try when it has grown too long.
func (s *Store) checkpointLoop() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var a activity
	for {
		due := func() bool { return s.overdue(1) }
		select {
		case <-s.workers.stop:
			return
		case <-s.workers.wake:
		case <-ticker.C:
			a.tick(s.log.Cut().At)
			due = func() bool { return s.worthSaving(a.fellIdle()) }
		}
		saved, _ := s.checkpointIf(due)
		if saved {
			s.image.UnmapEmpty()
		}
		if a.handsBack(saved) {
			s.saving.Lock()
			s.handBack()
			s.saving.Unlock()
		}
		if a.fellIdle() {
			s.image.Trim()
		}
	}
}

// An activity follows the writers from tick to tick.
type activity struct {
	end   wal.Position // of the log, at the last tick
	quiet int          // ticks without a write
	owed  bool         // a checkpoint's pages have not been handed back
}

func (a *activity) tick(end wal.Position) {
	if a.quiet++; end != a.end {
		a.end, a.quiet = end, 0
	}
}

func (a *activity) fellIdle() bool { return a.quiet == idleTicks }

// handsBack reports whether saved pages should go back to the file now. In a pause
// it waits, since only writes show which pages are still in use.
func (a *activity) handsBack(saved bool) bool {
	a.owed = a.owed || saved
	now := a.fellIdle() || a.owed && (a.quiet == 0 || a.quiet > idleTicks)
	a.owed = a.owed && !now
	return now
}

// overdue reports whether the log is at least so many times as long as it may
// be before a checkpoint is due.
func (s *Store) overdue(times int64) bool {
	return s.log.Backlog() >= times*max(s.options.MinBacklog, s.image.Unsaved())
}

// worthSaving reports whether a checkpoint is due for the memory that it frees.
func (s *Store) worthSaving(idle bool) bool {
	if s.log.Backlog() == 0 {
		return false
	}
	// Drop and Clear free slots at the next checkpoint, and dirty none.
	unsaved, waited := s.image.Unsaved(), time.Since(s.savedAt)
	return (unsaved >= minUnsaved || s.releasable() >= minUnsaved) &&
		(idle || waited >= max(minInterval, time.Duration(unsaved/trickleRate)*time.Second))
}

// releasable estimates the bytes that the next checkpoint would free.
func (s *Store) releasable() (bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.dropped {
		if m.remains != 0 {
			return minUnsaved
		}
	}
	for _, m := range s.maps {
		if stats := m.Tree.Stats(); stats.Entries < m.pin.Entries/2 {
			bytes += stats.Slots / 2 * page.Size
		}
	}
	return bytes
}

// checkpointIf waits for any checkpoint under way, and runs one if it is still due.
func (s *Store) checkpointIf(due func() bool) (done bool, err error) {
	s.saving.Lock()
	defer s.saving.Unlock()
	if s.log.Err() != nil || !due() {
		return false, s.log.Err()
	}
	if err := s.checkpoint(&replacement{}); err != nil {
		return false, err
	}
	return true, nil
}

// logOwner is a Store as its log sees it.
type logOwner Store

func (o *logOwner) LogCreated(id wal.ID) error {
	s := (*Store)(o)
	s.saving.Lock()
	defer s.saving.Unlock()
	if err := s.log.Err(); err != nil {
		return err
	}
	next := s.committed
	next.Sequence, next.Log, next.Position = next.Sequence+1, id, 0
	if err := s.writeMirrors(next, 0, mirrorSpacing); err != nil {
		return err
	}
	s.committed = next
	return nil
}

func (o *logOwner) LogGrowing() error {
	s := (*Store)(o)
	if s.overdue(backlogCap) {
		_, err := s.checkpointIf(func() bool { return s.overdue(backlogCap) })
		return err
	}
	if s.overdue(1) {
		select {
		case s.workers.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

func (o *logOwner) Reclaim() int64 {
	s := (*Store)(o)
	_, _ = s.checkpointIf(func() bool { return s.log.Backlog() > 0 }) // the writer reports that it is full
	return s.workers.commits.Load()
}
