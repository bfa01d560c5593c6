// Package wal is a store's redo log: the changes since its last checkpoint.
//
// The log is an endless stream of records, and a position is a byte offset in
// that stream. The stream is cut into blocks, which lie among the slots of the
// store's file, in space that the store lends. Once a checkpoint covers a block,
// its space goes back. The block being filled is mapped, so a record outlives the
// process as soon as it is copied, with no system call. docs/format.md gives the
// bytes.
//
// A write goes through the log in three steps:
//
//	end, err := log.Write(value, func(t Ticket) (Position, error) { // outside the gate; may wait
//		return log.Put(id, key, value, t) // under the latch; never waits
//	})
//	err = log.Await(end) // outside the gate again
//
// Most need only TryAppend.
package wal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
)

// A Position is a byte offset in the stream of records.
type Position uint64

// An ID ties a log to the one history that it continues. It is never 0.
type ID uint64

// An Owner is the store that a log belongs to. The log calls it outside every gate.
type Owner interface {
	// Start must commit the log's id. It comes before the first record.
	Start(id ID) error
	// Admit may hold up or refuse a write of so many bytes. The log asks it after
	// Alert, for each new block, and for each large value.
	Admit(size int64) error
	// Reclaim is told of a write that was refused as full. It reports whether
	// enough space has been freed since to try again.
	Reclaim(cause error, history *Refusals) bool

	// TakeBlocks lends the space of at least one block. If the log would otherwise
	// have fewer than MinBlocks, that is essential.
	TakeBlocks(essential bool) (offset int64, count int, err error)
	// ReturnBlock ends the loan of one block.
	ReturnBlock(offset int64)
}

// MinBlocks is how many blocks a log keeps, so that it can go on when the disk is
// full: when one has been filled, a checkpoint frees the other.
const MinBlocks = 2

// Config describes a log.
type Config struct {
	File       *disk.File
	SyncAlways bool   // Await waits for the disk
	BlockSize  uint32 // 0 for the default; tests use less
	Owner      Owner
}

// A Log appends records. It is safe for concurrent use. Its locks are taken in
// the order of its fields.
type Log struct {
	config Config
	id     ID
	alert  atomic.Bool // writers must be admitted one by one
	failed atomic.Bool // err is set

	admitting sync.Mutex // writers queue here while the owner holds one up
	starting  sync.Mutex
	started   atomic.Bool

	room sync.Mutex // held to make a block ready

	syncing  sync.Mutex
	synced   atomic.Uint64 // a Position
	unlinked error         // what the last sync found of the file's names
	syncs    atomic.Int64
	syncTime atomic.Int64 // a time.Duration

	views     sync.Mutex // held to flush or unmap a block
	flushed   Position
	unflushed atomic.Bool // the last flush failed

	mu       sync.Mutex
	current  block
	used     int      // bytes of current
	mark     int      // appending past this takes the slow path
	spare    block    // the next block, once it is ready
	finished block    // the last block, until it is unmapped
	kept     []place  // every block that recovery could need, oldest first
	free     []int64  // the offsets of blocks that hold nothing, in order
	staging  []Ticket // those not yet done
	covered  Position // the last checkpoint's
	err      error    // once set, the answer to every write
}

// New returns a log that has not touched the disk yet.
func New(config Config) *Log {
	config.BlockSize = cmp.Or(config.BlockSize, defaultBlockSize)
	var random [8]byte
	_, _ = rand.Read(random[:]) // never fails
	l := &Log{config: config, id: ID(le.Uint64(random[:]) | 1)}
	l.Alert()
	return l
}

// BlockSize returns the size of a block in bytes.
func (l *Log) BlockSize() int64 { return int64(l.config.BlockSize) }

func (l *Log) end() Position { return l.current.start + Position(l.used) }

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
		l.failed.Store(true)
		l.Alert()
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

// Close lets go of the file, without syncing it. The blocks stay lent.
func (l *Log) Close() error {
	l.admitting.Lock()
	defer l.admitting.Unlock()
	l.room.Lock()
	defer l.room.Unlock()
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.views.Lock()
	defer l.views.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.fail(fault.ErrClosed)
	return errors.Join(l.finished.unmap(), l.current.unmap(), l.spare.unmap())
}
