// Package store keeps trees in a file: it opens and verifies the file, replays
// its log, checkpoints while writers go on, and keeps the file compact.
//
// The file is an arena's image, slot for slot, with the log's blocks in between.
// A checkpoint is every tree as it was at one cut in the log. Its new slots are
// saved into places that the last checkpoint does not use, and a commit record
// then makes it the file's content. None of its slots is used again until the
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
	"github.com/offheap-go/bbtree/page"
)

// Options says how to open a store. The zero value is the default.
type Options struct {
	ReadOnly   bool
	MustExist  bool
	SyncAlways bool
	SyncEvery  time.Duration
	Limit      int64 // on the bytes of slots in use
	MaxUnsaved int64 // on the bytes of the pages that no checkpoint has saved
	OnError    func(error)

	// Tests lower these to reach in kilobytes what otherwise takes megabytes.
	LogBlock    uint32
	MinProgress int64 // the least that makes a checkpoint due
}

func (o Options) withDefaults() Options {
	o.SyncEvery = cmp.Or(o.SyncEvery, time.Second)
	o.MinProgress = cmp.Or(o.MinProgress, 8<<20)
	return o
}

// A Store is an open file of named maps. It is safe for concurrent use.
//
// Its locks are taken in the order of its fields, and then the trees' gates in
// the order of their ids. The log calls back for checkpoints, so nothing that
// holds saving or mu may write through it.
type Store struct {
	options  Options
	file     *disk.File
	image    *arena.Image
	log      *wal.Log
	workers  workers
	pace     pace
	counters counters

	checkpointFailure, syncFailure failure

	admin    sync.Mutex // held to create, drop or replace maps, and to close
	closeErr error

	saving      sync.Mutex // held to write the file
	committed   Commit
	staleMirror int64    // the offset of one that lacks committed, or noMirror
	catalog     page.Ref // the last that was built
	failure     error    // of a commit; the log has it too, unless Close had shut the log
	wrote       bool     // this Store has committed something
	ledger      ledger
	obstacle    obstacle
	lastStep    wal.Position // the log's end at the last standAside

	mu           sync.Mutex // held to change or pause the set of maps
	maps         []*Map     // in the order of their ids
	byName       map[string]*Map
	dropped      []*Map // closed, but their slots are not all free yet
	lastMap      wal.MapID
	catalogBytes int64 // at least the length of the maps' listings
	closed       bool
}

// Log returns the log that the store's trees share.
func (s *Store) Log() *wal.Log { return s.log }

// Sync makes every write that has returned durable.
func (s *Store) Sync() error {
	if s.options.ReadOnly {
		return s.closedErr()
	}
	return s.log.Sync()
}

// Checkpoint saves every write that has returned, so that none needs the log.
func (s *Store) Checkpoint() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if err := s.log.Err(); err != nil {
		return err
	}
	if err := s.checkpoint(&replacement{}); err != nil {
		return err
	}
	return s.file.CheckLinked()
}

var errClosed = fmt.Errorf("%w: the store was closed", fault.ErrClosed)

func (s *Store) closedErr() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	return nil
}
