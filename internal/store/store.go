// Package store keeps trees in a file: it opens and verifies the file, replays
// its log, checkpoints while writers go on, and compacts at the end.
//
// The file is an arena's image, slot for slot, and only a checkpoint writes it.
// A checkpoint is a snapshot of every tree, taken at one cut in the log. Its
// new slots are saved into places that the last checkpoint does not use, and a
// commit record then makes it the file's content. It stays pinned until the
// next is committed, so a crash always finds one whole checkpoint, and a log of
// what came after. docs/format.md gives the bytes and the reasoning.
package store

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Options says how to open a store. The zero value is the default.
type Options struct {
	ReadOnly   bool
	MustExist  bool
	SyncAlways bool
	SyncEvery  time.Duration
	Limit      int64 // on the bytes of slots in use

	// Tests lower these to reach in kilobytes what otherwise takes megabytes.
	LogBlock   uint32
	MinBacklog int64
}

func (o Options) withDefaults() Options {
	o.SyncEvery = cmp.Or(o.SyncEvery, time.Second)
	o.MinBacklog = cmp.Or(o.MinBacklog, 16<<20)
	return o
}

// A Store is an open file of named maps. It is safe for concurrent use.
//
// Its locks are taken in the order of its fields, and then the trees' gates in
// the order of their ids. The log calls back for checkpoints, so nothing that
// holds saving or mu may call its Admit.
type Store struct {
	options Options
	file    *disk.File
	image   *arena.Image
	log     *wal.Log
	workers workers

	admin    sync.Mutex // held to create, drop or replace maps, and to close
	closeErr error

	saving    sync.Mutex // held to write the file
	committed Commit
	failure   error // of a commit; the log has it too, unless Close had shut the log
	wrote     bool  // this Store has committed something
	ledger    ledger
	savedAt   time.Time // when the last checkpoint ended

	mu      sync.Mutex // held to change or pause the set of maps
	maps    []*Map     // in the order of their ids
	byName  map[string]*Map
	dropped []*Map // closed, but a checkpoint or snapshot may see their slots
	lastMap wal.MapID
	closed  bool
}

// LogPath returns the path of a store's log. The store's own path must have
// its symbolic links resolved.
func LogPath(path string) string { return path + "-log" }

// Log returns the log that the store's trees share.
func (s *Store) Log() *wal.Log { return s.log }

// Sync makes every write that has returned durable.
func (s *Store) Sync() error {
	if s.options.ReadOnly {
		return s.err()
	}
	return s.log.Sync()
}

var errClosed = fmt.Errorf("%w: the store was closed", fault.ErrClosed)

func (s *Store) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	return nil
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
