package store

import (
	"errors"
	"sync"
	"time"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

const (
	tick = time.Second
	// A store that has had no write for this long is idle, and is tidied. After a
	// shorter pause it would rewrite, and fault in again, all that each burst touches.
	idleTicks = 5
	// Less than this is not worth a checkpoint for memory's sake.
	minUnsaved = 4 << 20
)

// workers are the goroutines that sync and checkpoint in the background.
type workers struct {
	sync.WaitGroup
	stop, wake chan struct{}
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

func (s *Store) wakeCheckpointer() {
	select {
	case s.workers.wake <- struct{}{}:
	default:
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
			s.syncFailure.set(s.log.Sync())
		}
	}
}

func (s *Store) checkpointLoop() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var end wal.Position // of the log, at the last tick
	quiet := 0           // ticks since that moved
	for {
		select {
		case <-s.workers.stop:
			return
		case <-s.workers.wake:
			s.maintain(0)
		case <-ticker.C:
			quiet++
			if now := s.log.Cut().At; now != end {
				end, quiet = now, 0
			}
			s.maintain(quiet)
		}
	}
}

// maintain does what is due, after so many ticks without a write. A checkpoint
// that fails reports itself, and is tried again at the next tick.
func (s *Store) maintain(quiet int) {
	s.saving.Lock()
	defer s.saving.Unlock()
	if err := s.log.Err(); err != nil {
		s.syncFailure.set(err)
		s.pace.end(err)
		return
	}
	u, idle := s.image.Usage(), quiet >= idleTicks
	shrinks := s.shouldShrink(idle)
	tidies := idle && max(u.NewUsed, u.NewPending, s.log.Backlog()) >= minUnsaved
	if s.pace.isActive() || shrinks || tidies || s.due(u, 0) {
		if s.checkpoint(&replacement{idle: idle}) != nil {
			return
		}
	}
	if shrinks {
		_ = s.shrink() // for want of room, it leaves the file as long as it was
	}
	if !s.pace.isActive() && (quiet == idleTicks || idle && (shrinks || tidies)) {
		s.handBack(true)
		s.image.Trim()
	}
}

// A failure is the last result of some background work.
type failure struct {
	mu     sync.Mutex
	err    error
	report func(error) // nil for none
}

// set records a result, and reports a failure unless it is the last one again.
func (f *failure) set(err error) {
	if errors.Is(err, fault.ErrClosed) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && f.report != nil && (f.err == nil || f.err.Error() != err.Error()) {
		go f.report(err) // which may call the store, and even close it
	}
	f.err = err
}

func (f *failure) get() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}
