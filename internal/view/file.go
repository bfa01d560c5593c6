package view

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/offheap-go/bbtree/internal/store"
)

// A file is where a map lives that is not in memory alone.
type file struct {
	store *Store
	entry *store.Map
}

func (c *Codecs[K, V]) storedType() store.Type {
	return store.Type{Key: c.Keys.Name, Value: c.Values.Name, Layout: c.Layout()}
}

func storeOptions(s *Settings) store.Options {
	return store.Options{
		ReadOnly: s.ReadOnly, MustExist: s.MustExist, SyncAlways: s.SyncAlways, SyncEvery: s.SyncEvery,
		Limit: s.Limit, MaxUnsaved: s.MaxUnsaved, OnError: s.OnError,
	}
}

// Open returns the one map of a file. Closing it closes the file.
func Open[K, V any, Option ~func(*Settings)](path string, options []Option) (*Map[K, V], error) {
	settings, err := Configure("Open", StoreFile|StoreMap, options)
	if err != nil {
		return nil, err
	}
	codecs, err := NewCodecs[K, V](&settings)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(path, storeOptions(&settings))
	if err != nil {
		return nil, err
	}
	entry, err := s.OpenOnly(codecs.storedType())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return new(Map[K, V]).attach(entry.Tree, codecs, &owner{close: s.Close, file: &file{&Store{s, settings.ReadOnly}, entry}}), nil
}

// OpenMap returns a handle of one of a store's maps.
func OpenMap[K, V any, Option ~func(*Settings)](s *Store, name string, options []Option) (*Map[K, V], error) {
	settings, err := Configure("OpenMap", StoreMap, options)
	if err != nil {
		return nil, err
	}
	codecs, err := NewCodecs[K, V](&settings)
	if err != nil {
		return nil, err
	}
	entry, err := s.Engine().OpenMap(name, codecs.storedType(), settings.MustExist || s.readOnly)
	if err != nil {
		return nil, err
	}
	release := sync.OnceValue(func() error {
		entry.Tree.Interrupt()
		entry.Release()
		return nil
	})
	return new(Map[K, V]).attach(entry.Tree, codecs, &owner{close: release, file: &file{s, entry}}), nil
}

// Store returns the store that the map is in, or nil.
func (m *Map[K, V]) Store() *Store {
	if m.owner == nil || m.owner.file == nil {
		return nil
	}
	return m.owner.file.store
}

// Sync makes the writes to a file's map durable.
func (m *Map[K, V]) Sync() error {
	if _, err := m.live(); err != nil || m.owner.file == nil {
		return err
	}
	return m.owner.file.store.Engine().Sync()
}

// Restore replaces the map's entries with a stream's.
func (m *Map[K, V]) Restore(r io.Reader) error {
	t, err := m.writable()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(m)
	if f := m.owner.file; f != nil {
		return f.store.Engine().RestoreMap(f.entry, r)
	}
	return store.RestoreTree(t, m.codecs.storedType(), r)
}

// WriteTo writes a snapshot as a file with one map.
func (m *Map[K, V]) WriteTo(w io.Writer) (int64, error) {
	defer runtime.KeepAlive(m)
	part := store.Part{Name: store.DefaultName, Type: m.coders().storedType(), Tree: m.engine()}
	for o := m.owner; o != nil; o = o.parent {
		if o.file != nil {
			part.Name = o.file.entry.Name
		}
	}
	return store.WriteTo(w, []store.Part{part})
}
