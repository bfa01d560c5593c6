// Package wal is a store's redo log: the changes since its last checkpoint.
//
// The log is an endless stream of records, and a position is a byte offset in
// that stream. The stream is cut into blocks, each kept at some place in the
// log's file; once a checkpoint covers a block, its place is used again. The
// block being filled is mapped, so a record outlives the process as soon as it
// is copied, with no system call. docs/format.md gives the bytes.
//
// A write goes through the log in three steps:
//
//	ticket, err := log.Admit(value)  // outside the gate; may wait
//	end, err := log.Put(id, key, value, ticket)  // under the latch; never waits
//	err = log.Await(end)  // outside the gate again
//
// and calls Done(ticket) however it ends. Most need only TryAppend.
package wal

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
)

// A Position is a byte offset in the stream of records.
type Position uint64

// An ID ties a log to the one history that it continues. It is never 0.
type ID uint64

// ErrRetry says that a record was not appended for want of room. The writer
// must unlatch, leave the gate, call Done and start again at Admit.
var ErrRetry = errors.New("wal: no room until the next Admit")

// An Owner is the store that a log belongs to. The log calls it from Admit and
// Reclaim, so outside every gate.
type Owner interface {
	// LogCreated must commit the log's id before the first record is appended.
	LogCreated(id ID) error
	// LogGrowing is told of each new block. It may start a checkpoint, or wait
	// for one.
	LogGrowing() error
	// Reclaim checkpoints if that may free slots or blocks, and returns how many
	// checkpoints there have been.
	Reclaim() int64
}

// Config describes a log.
type Config struct {
	Path       string
	Mode       fs.FileMode
	SyncAlways bool   // Await waits for the disk
	BlockSize  uint32 // 0 for the default; tests use less
	Owner      Owner
}

// A Log appends records to its file, which it creates at the first Admit. It
// is safe for concurrent use. Its locks are taken in the order of its fields.
type Log struct {
	config Config
	id     ID
	alert  atomic.Bool // Admit has work to do, or an error to return
	failed atomic.Bool // err is set

	room   sync.Mutex // held to make a block ready
	places int        // how many blocks the file has room for

	syncing sync.Mutex
	synced  atomic.Uint64 // a Position
	headers int           // how many have been written

	views sync.Mutex // held to flush or unmap a block

	mu       sync.Mutex
	file     *disk.File
	current  block
	used     int      // bytes of current
	mark     int      // appending past this takes the slow path
	spare    block    // the next block, once it is ready
	finished block    // the last block, until it is unmapped
	kept     []block  // every block that recovery could need, oldest first
	staging  []Ticket // those not yet done
	covered  Position // the last checkpoint's
	turnover int      // how many blocks the last checkpoint released
	free     []int    // places to use again
	err      error    // once set, the answer to every write
}

// New returns a log that has not touched the disk yet.
func New(config Config) *Log {
	if config.BlockSize == 0 {
		config.BlockSize = defaultBlockSize
	}
	var random [8]byte
	_, _ = rand.Read(random[:]) // never fails
	l := &Log{config: config, id: ID(le.Uint64(random[:]) | 1)}
	l.alert.Store(true)
	return l
}

// Admit readies the log for a record with the given value. It may wait for the
// disk or for a checkpoint, and it stages a large value, so that the append
// itself is short. If it succeeds, Done must follow.
func (l *Log) Admit(value []byte) (Ticket, error) {
	if len(value) <= maxInline && !l.alert.Load() {
		return Ticket{}, nil
	}
	return l.admit(value)
}

func (l *Log) admit(value []byte) (Ticket, error) {
	if err := l.makeRoom(); err != nil || len(value) <= maxInline {
		return Ticket{}, err
	}
	return l.stage(value)
}

func (l *Log) end() Position { return l.current.start + Position(l.used) }

// Reclaim is for a write that met the store's limit. It has the owner free
// what it can. Trying again may help unless the result is the same as before the
// last try.
func (l *Log) Reclaim() int64 { return l.config.Owner.Reclaim() }

// Fail makes err the answer to every later write and Sync, unless the log has
// failed already. It returns that answer.
func (l *Log) Fail(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fail(err)
}

func (l *Log) fail(err error) error {
	if l.err == nil {
		l.err, l.mark = err, 0
		l.alert.Store(true)
		l.failed.Store(true)
	}
	return l.err
}

// Err returns the error with which the log has failed, or nil.
func (l *Log) Err() error {
	if !l.failed.Load() {
		return nil
	}
	return l.err // which never changes again
}

// Close closes the file, without syncing or removing it.
func (l *Log) Close() error {
	l.room.Lock()
	defer l.room.Unlock()
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.fail(fault.ErrClosed)
	if l.file == nil {
		return nil
	}
	err := errors.Join(l.finished.unmap(), l.current.unmap(), l.spare.unmap(), l.file.Close())
	l.file = nil
	return err
}
