package store

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A Map is one of a store's maps. Its exported fields never change.
type Map struct {
	Name string
	ID   wal.MapID
	Type
	Tree *tree.Tree

	handles atomic.Int64 // how many rely on its type
}

// Release undoes one OpenMap.
func (m *Map) Release() { m.handles.Add(-1) }

func (m *Map) listing(root arena.Slot, entries int64) Listing {
	return Listing{Name: m.Name, ID: m.ID, Type: m.Type, Root: root, Entries: entries}
}

func (s *Store) newMap(name string, id wal.MapID, mapType Type) *Map {
	t, err := tree.New(tree.Config{Arena: s.image.Arena, Layout: mapType.Layout, Shared: true, ID: id})
	if err != nil {
		panic(err) // the arena is closed only after the store
	}
	s.image.Detach(t) // the slots go all at once, not one by one
	t.SetLog(s.log)
	return &Map{Name: name, ID: id, Type: mapType, Tree: t}
}

// nextID returns the id of a new map, one of several if others are pending.
func (s *Store) nextID(pending int) (wal.MapID, error) {
	id := int64(s.lastMap) + int64(pending) + 1
	if id > math.MaxUint32 {
		return 0, fmt.Errorf("%w: the store has made all the maps that it can number", fault.ErrFull)
	}
	return wal.MapID(id), nil
}

// add lists a map whose id is the highest yet, or from the catalog.
func (s *Store) add(m *Map) {
	s.maps, s.byName[m.Name], s.lastMap = append(s.maps, m), m, max(s.lastMap, m.ID)
	s.growCatalog(m.listingSize())
}

// shut closes and unlists a map whose tree is paused. Release the result.
func (s *Store) shut(m *Map) tree.Remains {
	i, _ := s.indexOf(m.ID)
	s.maps, s.dropped = slices.Delete(s.maps, i, i+1), append(s.dropped, m)
	delete(s.byName, m.Name)
	s.growCatalog(-m.listingSize())
	return m.Tree.ShutPaused()
}

// listingSize bounds the bytes that the map takes in the catalog.
func (m *Map) listingSize() int64 {
	const numbers = 3 + 6*binary.MaxVarintLen32
	return int64(len(m.Name)+len(m.Key)+len(m.Value)) + numbers
}

// growCatalog keeps room in the file for the next checkpoint's catalog.
func (s *Store) growCatalog(bytes int64) {
	s.catalogBytes += bytes
	s.image.KeepForCatalog(s.catalogBytes/(page.Size-page.HeaderSize) + 1)
}

func (s *Store) indexOf(id wal.MapID) (int, bool) {
	return slices.BinarySearchFunc(s.maps, id, func(m *Map, id wal.MapID) int { return cmp.Compare(m.ID, id) })
}

func (s *Store) byID(id wal.MapID) *Map {
	if i, ok := s.indexOf(id); ok {
		return s.maps[i]
	}
	return nil
}

// Names returns the maps' names in order.
func (s *Store) Names() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	return slices.Sorted(maps.Keys(s.byName)), nil
}

// Maps returns the maps, whatever their types, in the order of their ids.
func (s *Store) Maps() []*Map {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.maps)
}

// choose picks the name that a program with one map means: the wanted one, or
// failing that the only one.
func choose(names []string, wanted string) (string, error) {
	switch {
	case len(names) == 0 || slices.Contains(names, wanted):
		return wanted, nil
	case len(names) == 1:
		return names[0], nil
	}
	return "", fmt.Errorf("%w: it holds the maps %q, and none is named %q", fault.ErrType, names, wanted)
}

func errNoMap(name string) error { return fmt.Errorf("bbtree: map %q: %w", name, fs.ErrNotExist) }

// OpenMap returns the map of that name and type. It creates a map that is
// missing, and converts one whose values lack some of the type's fields; a
// read-only store does either in memory alone. Release the result.
func (s *Store) OpenMap(name string, wanted Type, mustExist bool) (m *Map, err error) {
	if len(name) > MaxName {
		return nil, fmt.Errorf("%w: the map's name takes %d bytes, and the limit is %d", fault.ErrTooLarge, len(name), MaxName)
	}
	s.admin.Lock()
	defer s.admin.Unlock()
	switch m = s.byName[name]; {
	case s.closed:
		err = errClosed
	case m != nil:
		m, err = s.convert(m, wanted)
	case mustExist:
		err = errNoMap(name)
	default:
		m, err = s.create(name, wanted)
	}
	if err != nil {
		return nil, err
	}
	m.handles.Add(1)
	return m, nil
}

// OpenOnly is OpenMap for a program that keeps one map in the file, whatever
// its name.
func (s *Store) OpenOnly(wanted Type) (*Map, error) {
	names, err := s.Names()
	if err != nil {
		return nil, err
	}
	name, err := choose(names, DefaultName)
	if err != nil {
		return nil, err
	}
	return s.OpenMap(name, wanted, false)
}

func (s *Store) create(name string, mapType Type) (*Map, error) {
	id, err := s.nextID(0)
	if err != nil {
		return nil, err
	}
	m := s.newMap(name, id, mapType)
	if s.options.ReadOnly {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.add(m)
		return m, nil
	}
	record := wal.Record{Kind: wal.Create, Map: id, Key: []byte(name), Value: mapType.appendTo(nil)}
	return m, s.logged(&record, m.listingSize(), nil, func() { s.add(m) })
}

// Drop removes a map. Its handles are closed; its snapshots are not.
func (s *Store) Drop(name string) error {
	remains, err := s.unlist(name)
	if remains != nil {
		remains.Release()
	}
	return err
}

func (s *Store) unlist(name string) (remains *tree.Remains, err error) {
	s.admin.Lock()
	defer s.admin.Unlock()
	m := s.byName[name]
	if s.closed {
		return nil, errClosed
	} else if m == nil {
		return nil, errNoMap(name)
	}
	err = s.logged(&wal.Record{Kind: wal.Drop, Map: m.ID}, 0, []*Map{m}, func() { remains = new(s.shut(m)) })
	return remains, err
}

// logged appends a record and applies it, with no cut between the two and some
// maps paused. The change adds so many bytes to the catalog.
func (s *Store) logged(record *wal.Record, listed int64, paused []*Map, apply func()) error {
	end, err := s.log.Write(record.Value, func(ticket wal.Ticket) (wal.Position, error) {
		if listed > 0 {
			if err := s.image.MakeRoom(2 * (listed + page.Size)); err != nil { // two catalogs exist at a time
				return 0, err
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		pause(paused)
		defer resume(paused)
		end, err := s.log.Append(record.Kind, record.Map, record.Key, record.Value, ticket)
		if err == nil {
			apply()
		}
		return end, err
	})
	if err != nil {
		return err
	}
	return s.log.Await(end)
}

func pause(maps []*Map) {
	for _, m := range maps {
		m.Tree.Pause()
	}
}

func resume(maps []*Map) {
	for _, m := range maps {
		m.Tree.Resume()
	}
}

// Snapshot returns a snapshot of every map, all at one point in the history.
// Close each one's tree.
func (s *Store) Snapshot() (parts []Part, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	pause(s.maps)
	defer resume(s.maps)
	for _, m := range s.maps {
		snapshot, err := m.Tree.SnapshotPaused()
		if err != nil {
			panic(err) // a listed map is open
		}
		parts = append(parts, Part{Name: m.Name, Type: m.Type, Tree: snapshot, Origin: m.Tree})
	}
	return parts, nil
}
