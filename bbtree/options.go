package bbtree

import (
	"errors"
	"fmt"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/view"
)

// An Option configures a map or a store. One that is given where it does not
// apply is an error, never ignored.
type Option func(*view.Settings)

var errNil = errors.New("its argument is nil")

// WithKeys encodes keys with c, and so orders them by its encodings.
func WithKeys[K any](c codec.Codec[K]) Option {
	return func(s *view.Settings) {
		if s.For("WithKeys", view.AnyMap).Keys = c; c == nil {
			s.Refuse("WithKeys", errNil)
		}
	}
}

// WithValues encodes values with c.
func WithValues[V any](c codec.Codec[V]) Option {
	return func(s *view.Settings) {
		if s.For("WithValues", view.AnyMap).Values = c; c == nil {
			s.Refuse("WithValues", errNil)
		}
	}
}

// WithArena keeps a memory map in a, and not in the arena that the process shares.
func WithArena(a *arena.Arena) Option {
	return func(s *view.Settings) {
		if s.For("WithArena", view.MemoryMap).Arena = a; a == nil {
			s.Refuse("WithArena", errNil)
		}
	}
}

// WithLimit bounds the bytes of the slots that a memory map or a file has in
// use, those kept for snapshots included. A write that needs more gets [ErrFull].
// Deletes ignore the limit. A file also holds its log and its last checkpoint, and
// so can be up to three times as long.
func WithLimit(bytes int64) Option {
	return func(s *view.Settings) {
		s.For("WithLimit", view.MemoryMap|view.StoreFile).Limit = bytes
		s.Refuse("WithLimit", arena.CheckLimit(bytes))
	}
}

// WithMaxUnsaved caps the memory that holds a file's changes until a checkpoint has
// saved them, at 1 MiB or more. Checkpoints come as often as that takes, and writers
// wait for them. On Linux the rest of the file is page cache, so a program can write
// a file that is larger than its memory limit.
//
// The writes that are under way may pass the cap: one value or batch that is
// larger than it still succeeds. So does a Restore.
func WithMaxUnsaved(bytes int64) Option {
	return func(s *view.Settings) {
		const least = 1 << 20
		if s.For("WithMaxUnsaved", view.StoreFile).MaxUnsaved = bytes; bytes < least {
			s.Refuse("WithMaxUnsaved", fmt.Errorf("%d bytes is less than the least, %d", bytes, least))
		}
	}
}

// OnError has f told when a file's checkpoint or background sync fails. A failure
// that repeats is reported once; [Store.Err] tells whether it lasts. Each call of f
// has a goroutine of its own, and may use or close the store.
func OnError(f func(error)) Option {
	return func(s *view.Settings) {
		if s.For("OnError", view.StoreFile).OnError = f; f == nil {
			s.Refuse("OnError", errNil)
		}
	}
}

// ReadOnly opens a file without ever changing it, beside any other readers.
// Writes get [ErrReadOnly].
func ReadOnly() Option {
	return func(s *view.Settings) { s.For("ReadOnly", view.StoreFile).ReadOnly = true }
}

// MustExist makes a missing file, or a map missing from its store, an error that
// wraps [io/fs.ErrNotExist]. Without it they are created.
func MustExist() Option {
	return func(s *view.Settings) { s.For("MustExist", view.StoreFile|view.StoreMap).MustExist = true }
}

// SyncEvery sets how often a file's writes are made safe from a power cut. The
// default is every second.
func SyncEvery(d time.Duration) Option {
	return func(s *view.Settings) {
		if s.For("SyncEvery", view.StoreFile).SyncEvery = d; d <= 0 {
			s.Refuse("SyncEvery", fmt.Errorf("%v is not above zero", d))
		}
	}
}

// SyncAlways makes each write to a file return only once it is safe from a power
// cut. Concurrent writers share one sync.
func SyncAlways() Option {
	return func(s *view.Settings) { s.For("SyncAlways", view.StoreFile).SyncAlways = true }
}
