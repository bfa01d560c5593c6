package view

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
)

// A Store is a file of named maps.
type Store struct {
	store    *store.Store
	readOnly bool
}

// OpenStore opens or creates a store.
func OpenStore[Option ~func(*Settings)](path string, options []Option) (*Store, error) {
	settings, err := Configure("OpenStore", StoreFile, options)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(path, storeOptions(&settings))
	if err != nil {
		return nil, err
	}
	return &Store{s, settings.ReadOnly}, nil
}

var errZeroStore = errors.New("bbtree: the zero Store cannot be used; make one with OpenStore")

// Engine returns the store itself, for the calls that need nothing generic.
func (s *Store) Engine() *store.Store {
	if s.store == nil {
		panic(errZeroStore)
	}
	return s.store
}

// Names returns the maps' names in order.
func (s *Store) Names() []string {
	names, err := s.Engine().Names()
	Must(err)
	return names
}

// Commit makes the batch's writes, which are to the store's maps.
func (s *Store) Commit(b *Batch) error {
	log := s.Engine().Log()
	if err := log.Err(); err != nil {
		return err
	}
	return b.Commit(func(t *tree.Tree) bool { return t.Log() == log })
}

// Stats returns the size of the whole store.
func (s *Store) Stats() Stats {
	stats, err := s.Engine().Stats()
	Must(err)
	size := Stats{Entries: stats.Entries, Height: stats.Height, Snapshots: stats.Snapshots, UsedBytes: stats.UsedBytes, MappedBytes: stats.MappedBytes}
	return size.withFile(s.Engine().FileStats())
}

// A StoreSnapshot is a snapshot of each of a store's maps, all at one moment.
type StoreSnapshot struct {
	parts  []store.Part // in the order of their origins' ids
	owner  *owner
	closed atomic.Bool
}

// Snapshot returns the store's present entries.
func (s *Store) Snapshot() *StoreSnapshot {
	parts, err := s.Engine().Snapshot()
	Must(err)
	o := new(owner)
	o.cleanup = runtime.AddCleanup(o, closeParts, parts)
	return &StoreSnapshot{parts: parts, owner: o}
}

func closeParts(parts []store.Part) {
	for _, part := range parts {
		closeTree(part.Tree)
	}
}

// WriteTo writes the snapshot as a file.
func (s *StoreSnapshot) WriteTo(w io.Writer) (int64, error) {
	if s.closed.Load() {
		return 0, fault.ErrClosed
	}
	defer runtime.KeepAlive(s)
	return store.WriteTo(w, s.parts)
}

// Close closes the snapshot of every map.
func (s *StoreSnapshot) Close() error {
	if !s.closed.Swap(true) && s.owner != nil {
		s.owner.cleanup.Stop()
		closeParts(s.parts)
	}
	return nil
}

var errNotInSnapshot = errors.New("bbtree: the map was not in the store when the snapshot was taken")

// SnapshotIn returns m's part of a store's snapshot.
func (m *Map[K, V]) SnapshotIn(s *StoreSnapshot) *Map[K, V] {
	t, err := m.live()
	Must(err)
	i, found := slices.BinarySearchFunc(s.parts, t, func(part store.Part, t *tree.Tree) int { return cmp.Compare(part.Origin.ID(), t.ID()) })
	if !found || s.parts[i].Origin != t { // another store has the same ids
		panic(errNotInSnapshot)
	}
	leaveOpen := func() error { // the tree is the store snapshot's to close
		s.parts[i].Tree.Interrupt()
		return nil
	}
	return new(Map[K, V]).attach(s.parts[i].Tree, m.codecs, &owner{close: leaveOpen, parent: s.owner, file: m.owner.file})
}
