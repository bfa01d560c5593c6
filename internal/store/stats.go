package store

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/offheap-go/bbtree/arena"
)

// counters add up the store's work.
type counters struct {
	checkpoints               atomic.Int64
	checkpointTime, stallTime atomic.Int64 // time.Durations
}

// stalled notes that a writer has been held up since start.
func (c *counters) stalled(start time.Time) { c.stallTime.Add(int64(time.Since(start))) }

// FileStats describes a store's file, and the work of keeping it.
type FileStats struct {
	FileBytes, LogBytes, UnsavedBytes   int64
	Checkpoints, Syncs                  int64
	CheckpointTime, SyncTime, StallTime time.Duration
}

// FileStats takes constant time.
func (s *Store) FileStats() FileStats {
	stats := FileStats{
		LogBytes:       s.log.Backlog(),
		UnsavedBytes:   s.image.Usage().Unsaved,
		Checkpoints:    s.counters.checkpoints.Load(),
		CheckpointTime: time.Duration(s.counters.checkpointTime.Load()),
		StallTime:      time.Duration(s.counters.stallTime.Load()),
	}
	stats.FileBytes, _ = s.file.Size() // 0 once it is closed
	stats.Syncs, stats.SyncTime = s.log.Syncs()
	return stats
}

// Stats is a store's size.
type Stats struct {
	arena.Stats
	Entries, Height, Snapshots int64 // Height is the tallest map's
}

// Stats takes time in proportion to the number of maps.
func (s *Store) Stats() (Stats, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return Stats{}, errClosed
	}
	stats := Stats{Stats: s.image.Stats()}
	for _, m := range s.maps {
		own := m.Tree.Stats()
		stats.Entries += own.Entries
		stats.Height, stats.Snapshots = max(stats.Height, own.Height), max(stats.Snapshots, own.Snapshots)
	}
	return stats, nil
}

// Err returns the failure that has ended the store's writing, or else that of
// the last checkpoint or background sync, or nil.
func (s *Store) Err() error {
	if s.options.ReadOnly {
		return s.closedErr()
	}
	return cmp.Or(s.log.Err(), s.checkpointFailure.get(), s.syncFailure.get())
}
