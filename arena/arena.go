// Package arena holds the memory of bbtree's maps, outside the Go heap.
//
// Maps share one process-wide arena unless they are given another. Make one
// with [New] and [Limit] to put several maps under one budget, read it with
// [Arena.Stats], and end them all with [Arena.Close]. Everything else in this
// package serves the engine and may change.
//
// # Words
//
// A slot is 1 KB, aligned to its size, and is named by a number. A chunk is
// 16 MB of slots, mapped at once and never moved. A zone is the 2 MB of a chunk
// that one huge page covers. A page is the operating system's. The arena of a
// file is an [Image], which has words of its own.
package arena

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/offheap-go/bbtree/internal/fault"
)

// An Arena hands out slots. It is safe for concurrent use. The zero Arena is
// empty, and has no limit.
type Arena struct {
	// Every operation of every map reads these, so they keep clear of the
	// cache lines that allocation writes.
	table Table
	ticks atomic.Uint64 // generations that have ended
	_     cpu.CacheLinePad

	mu        sync.Mutex
	used      int64  // slots in use
	limit     int64  // bytes; 0 for none
	reserve   int64  // of those, how many an Image only lends
	floor     uint64 // the highest version word of any slot freed
	image     *Image // that the arena belongs to, if that is written to a file
	roomy     chunkSet
	trim      trimmer
	pace      pacer
	ready     readier
	memory    *memory
	attached  map[io.Closer]struct{}
	closeOnce sync.Once
	closing   bool // no map may attach
	closed    bool // no slot may be taken or freed
}

// An Option configures an Arena.
type Option func(*Arena)

// Limit bounds the bytes of slots in use. A write that needs more fails with
// bbtree.ErrFull and changes nothing; deletes always succeed. [New] panics if
// the limit is less than one slot or more than the address space.
func Limit(bytes int64) Option {
	return func(a *Arena) {
		if err := CheckLimit(bytes); err != nil {
			panic(err)
		}
		a.limit = bytes
	}
}

// CheckLimit returns the error with which [New] would panic, given Limit(bytes).
func CheckLimit(bytes int64) error {
	if bytes < SlotSize {
		return fmt.Errorf("bbtree: a limit of %d bytes is less than one slot of %d", bytes, SlotSize)
	}
	if uint64(bytes) > math.MaxUint {
		return fmt.Errorf("bbtree: a limit of %d bytes is more than this machine can address", bytes)
	}
	return nil
}

// New returns an empty arena. It maps no memory until a map needs some.
func New(opts ...Option) *Arena {
	a := new(Arena)
	for _, opt := range opts {
		opt(a)
	}
	return a
}

var shared = New()

// Shared returns the process-wide arena, which cannot be closed.
func Shared() *Arena { return shared }

// Stats describes an arena's memory.
type Stats struct {
	UsedBytes   int64 // in slots that hold data
	MappedBytes int64 // of address space; pages without a slot in use go back to the system
	LimitBytes  int64 // the most that UsedBytes may reach, or 0 for no limit
}

// Stats returns the arena's current figures, in constant time.
func (a *Arena) Stats() Stats {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return Stats{LimitBytes: a.limit}
	}
	return Stats{UsedBytes: a.used * SlotSize, MappedBytes: int64(a.chunks()) * chunkSize, LimitBytes: a.limit}
}

// Close closes every map in the arena and returns its memory to the system.
// It may be called more than once.
func (a *Arena) Close() error {
	if a == shared {
		return errors.New("bbtree: the shared arena cannot be closed")
	}
	var err error
	a.closeOnce.Do(func() { err = a.close() })
	return err
}

func (a *Arena) close() error {
	a.mu.Lock()
	maps := a.attached
	a.attached, a.closing = nil, true
	a.mu.Unlock()

	var err error
	for m := range maps {
		err = errors.Join(err, m.Close())
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.releaseAll()
	if a.memory != nil {
		a.memory.linger.Begin(int64(a.chunks()) * chunkSize)
	}
	return err
}

var errClosed = fmt.Errorf("%w: the arena was closed", fault.ErrClosed)

// Attach has [Arena.Close] close c before the memory goes. The shared arena
// never closes, so it keeps nothing.
func (a *Arena) Attach(c io.Closer) error {
	if a == shared {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closing {
		return errClosed
	}
	if a.attached == nil {
		a.attached = make(map[io.Closer]struct{})
	}
	a.attached[c] = struct{}{}
	return nil
}

// Detach undoes Attach.
func (a *Arena) Detach(c io.Closer) {
	if a == shared {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.attached, c)
}

// Generation reads the clock by which nodes record their birth. It starts at 1.
func (a *Arena) Generation() uint64 { return a.ticks.Load() + 1 }

// Tick starts a new generation and returns the one that it ends.
func (a *Arena) Tick() uint64 { return a.ticks.Add(1) }
