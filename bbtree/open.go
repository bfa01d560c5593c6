package bbtree

import (
	"io"

	"github.com/offheap-go/bbtree/internal/view"
)

// Open returns the map in the file at path, creating the file with mode 0600 if
// it is missing. The file is a [Store] with one map, and closing the map closes it.
//
// Every write that has returned survives a crash of the process. A power cut
// loses at most the writes since the last sync; see [Map.Sync] and [SyncEvery].
//
// Open verifies the whole file, and recovers it if its last writer crashed. Its
// error wraps [ErrLocked] if the file is in use, [ErrCorrupt] or [ErrVersion] if
// it cannot be read, and [ErrType] if it holds other keys or values. If V is the
// stored struct with more fields, the map is converted, and they read as zero.
func Open[K, V any](path string, opts ...Option) (*Map[K, V], error) {
	m, err := view.Open[K, V](path, opts)
	return (*Map[K, V])(m), err
}

// Store returns the store that the map is in, or nil for a memory map. For a map
// from [Open], closing either closes both.
func (m *Map[K, V]) Store() *Store { return (*Store)(m.view().Store()) }

// Sync makes every write that has returned safe from a power cut. For a memory
// map it does nothing. After a failed sync, every write, Sync and Close returns
// its error, and reads go on. If the file has been removed or replaced, Sync and
// Close return an error that wraps [io/fs.ErrNotExist].
func (m *Map[K, V]) Sync() error { return m.view().Sync() }

// Restore replaces the map's entries with those of a stream, all at once or not
// at all. The stream is what WriteTo wrote, or a closed file; if it has several
// maps, the one with this map's name is taken. Restore reads no further than the
// stream's end. In a file, the result is safe from a power cut when it returns.
func (m *Map[K, V]) Restore(r io.Reader) error { return m.view().Restore(r) }

// WriteTo writes the snapshot as a compact file that [Open] and [Map.Restore]
// accept. Writers of the map go on meanwhile.
func (s *Snapshot[K, V]) WriteTo(w io.Writer) (int64, error) { return s.view().WriteTo(w) }
