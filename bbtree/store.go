package bbtree

import (
	"io"

	"github.com/offheap-go/bbtree/internal/view"
)

// A Store is a file of named maps that share one history: a crash, a snapshot
// and a [Batch] treat them as one. It is safe for concurrent use. Make one with
// [OpenStore].
type Store view.Store

// OpenStore opens the store at path, or creates it, as [Open] does.
func OpenStore(path string, opts ...Option) (*Store, error) {
	s, err := view.OpenStore(path, opts)
	return (*Store)(s), err
}

// OpenMap returns a handle of the store's map of that name, which is at most
// 1,024 bytes. A missing map is created, unless [MustExist] is given or the store
// is [ReadOnly]: then the error wraps [io/fs.ErrNotExist].
//
// The types must be the stored ones, as for [Open]. A map gains fields only
// while it has no other open handle.
func OpenMap[K, V any](s *Store, name string, opts ...Option) (*Map[K, V], error) {
	m, err := view.OpenMap[K, V](s.view(), name, opts)
	return (*Map[K, V])(m), err
}

func (s *Store) view() *view.Store { return (*view.Store)(s) }

// Names returns the names of the maps, in order.
func (s *Store) Names() []string { return s.view().Names() }

// Drop removes a map and closes its handles. Its snapshots stay open. If there
// is no such map, the error wraps [io/fs.ErrNotExist].
func (s *Store) Drop(name string) error { return s.view().Engine().Drop(name) }

// Commit is [Map.Commit] for a batch of writes to any of the store's maps.
func (s *Store) Commit(b *Batch) error { return s.view().Commit((*view.Batch)(b)) }

// Snapshot returns the present entries of all the maps, in time that does not
// depend on their sizes.
func (s *Store) Snapshot() *StoreSnapshot { return (*StoreSnapshot)(s.view().Snapshot()) }

// Restore replaces the store's maps with those of a stream, as [Map.Restore] does
// for one. Open handles stay valid: such a map keeps its types, or Restore fails
// with [ErrType], and it is left empty if the stream lacks it. Every other map
// that the stream lacks is dropped.
func (s *Store) Restore(r io.Reader) error { return s.view().Engine().Restore(r) }

// Sync is [Map.Sync] for all the maps.
func (s *Store) Sync() error { return s.view().Engine().Sync() }

// Checkpoint writes the changes since the last checkpoint into the file, and returns
// when they are safe from a power cut. Recovery then has no log to replay. The store
// does this by itself as needed; writers go on meanwhile.
func (s *Store) Checkpoint() error { return s.view().Engine().Checkpoint() }

// Err returns nil while the store is in good order. Otherwise it returns the error
// of the last checkpoint or background sync, until one succeeds again, or the error
// that has ended all writing: a failed sync, or [ErrClosed].
func (s *Store) Err() error { return s.view().Engine().Err() }

// Stats returns the size of all the maps together. Height and Snapshots are the
// greatest of any map.
func (s *Store) Stats() Stats { return Stats(s.view().Stats()) }

// Close closes the maps and their snapshots, and leaves everything in one compact
// file. If it fails, the next Open recovers from the log. A second Close
// returns what the first did.
func (s *Store) Close() error { return s.view().Engine().Close() }

// A StoreSnapshot is a read-only view of all of a store's maps at one moment,
// safe for concurrent use. Close it when done, as a [Snapshot].
type StoreSnapshot view.StoreSnapshot

func (s *StoreSnapshot) view() *view.StoreSnapshot { return (*view.StoreSnapshot)(s) }

// WriteTo writes the snapshot as a compact file that [OpenStore] and
// [Store.Restore] accept. Writers of the store go on meanwhile.
func (s *StoreSnapshot) WriteTo(w io.Writer) (int64, error) { return s.view().WriteTo(w) }

// Close frees the nodes that only this snapshot kept. A second Close does nothing.
func (s *StoreSnapshot) Close() error { return s.view().Close() }

// SnapshotIn returns the map as it is in a snapshot of its store, until that is
// closed. It panics if the snapshot does not have the map.
func (m *Map[K, V]) SnapshotIn(s *StoreSnapshot) *Snapshot[K, V] {
	return (*Snapshot[K, V])(m.view().SnapshotIn(s.view()))
}
