// Package salvage copies what can still be read from a damaged file into trees
// in memory, and accounts for the rest.
//
// It follows each map from its root, entry by entry, so that a bad slot costs
// only what it held. Where a branch is lost, it looks among the slots that nothing
// links for the leaves that were under it. Last, it replays the log.
package salvage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Options says what to rescue.
type Options struct {
	// ConfirmedOnly leaves out the entries that may have been deleted or overwritten.
	ConfirmedOnly bool
	// Key and Value are the stored names of the codecs of any map whose own are lost.
	Key, Value string
	Meter      *show.Meter
}

// A Result is the rescued maps, with the account of what became of the file.
type Result struct {
	Maps   []*Map          `json:"maps"`
	Damage []survey.Damage `json:"damage"`
	// Warnings say how the maps may differ from the file's, beyond what each lists.
	Warnings []string `json:"warnings"`
	Replayed int64    `json:"replayedRecords"`

	arena *arena.Arena
}

// A Map is what was rescued of one map.
type Map struct {
	Name    string `json:"name"`
	Entries int64  `json:"entries"` // in Tree
	// Listed is how many entries the checkpoint had, if that is known, and
	// Recovered how many were read from it, before the log was replayed.
	Listed    *int64 `json:"checkpointEntries"`
	Recovered int64  `json:"recoveredEntries"`
	Losses    []Loss `json:"losses"`

	Type store.Type `json:"-"`
	Tree *tree.Tree `json:"-"`

	id     wal.MapID
	codecs show.Codecs
}

// A Loss is a place where a map's entries could not simply be read.
type Loss struct {
	Slot arena.Slot  `json:"slot,omitempty"`
	What string      `json:"what"`
	Keys *show.Range `json:"keys,omitempty"` // that were under it
	Key  *show.Key   `json:"key,omitempty"`  // or its one key
	// Found is how many entries in Keys came from leaves that nothing links. If
	// they are Unconfirmed, some may have been deleted or overwritten.
	Found       int64 `json:"foundEntries"`
	Unconfirmed bool  `json:"unconfirmed"`
}

// Close releases the trees.
func (r *Result) Close() error { return r.arena.Close() }

func newResult() *Result {
	return &Result{Maps: []*Map{}, Damage: []survey.Damage{}, Warnings: []string{}, arena: arena.New()}
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Result) addMap(l store.Listing) (*Map, error) {
	t, err := tree.New(tree.Config{Arena: r.arena, Layout: l.Layout, ID: l.ID})
	if err != nil {
		return nil, err
	}
	m := &Map{Name: l.Name, Losses: []Loss{}, Type: l.Type, Tree: t, id: l.ID, codecs: show.CodecsNamed(l.Key, l.Value)}
	r.Maps = append(r.Maps, m)
	return m, nil
}

// put adds an entry, unless its key is there already.
func (m *Map) put(key, value []byte) error {
	result, err := m.Tree.Apply(&tree.Change{Key: key, Value: value, When: tree.IfAbsent})
	m.Recovered += int64(result.Added)
	return err
}

// Store rescues a store's maps. Close the result.
func Store(path string, options Options) (*Result, error) {
	f, err := survey.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := &rescue{File: f, Options: options, Result: newResult(), used: make([]bool, f.Slots())}
	if f.Survey(survey.Options{Meter: options.Meter}).Outdated {
		r.warn("some slots are intact but are not the ones that were committed; their entries may be out of date")
	}
	r.Result.Damage = append(r.Result.Damage, f.Damage...)
	if err := r.run(); err != nil {
		return nil, errors.Join(err, r.Result.Close())
	}
	return r.Result, nil
}

// A rescue is the work on one store.
type rescue struct {
	*survey.File
	*Result
	Options
	used       []bool                     // the slots that have given what they hold
	unlinked   map[wal.MapID][]arena.Slot // sealed nodes, by their map
	key, value []byte
}

func (r *rescue) use(slot arena.Slot) {
	r.used[slot] = true
	r.Meter.Add(1)
}

func (r *rescue) run() error {
	r.Meter.Begin("salvaging", int64(r.Slots()))
	defer r.Meter.End()
	listings, err := r.listings()
	if err != nil {
		return err
	}
	var walks []*walk
	for _, l := range listings {
		w := &walk{rescue: r}
		if w.Map, err = r.addMap(l); err != nil {
			return err
		}
		if err := w.fromRoot(l); err != nil {
			return err
		}
		walks = append(walks, w)
	}
	// Only now is it known which slots no map links.
	for _, w := range walks {
		if err := w.fillHoles(); err != nil {
			return err
		}
	}
	if err := r.replay(); err != nil {
		return err
	}
	for _, m := range r.Maps {
		m.Entries = int64(m.Tree.Len())
	}
	return nil
}

func (r *rescue) replay() error {
	if r.HeaderLost {
		r.warn("without a commit record no log can be replayed; if the file was not closed, its last changes are missing")
	}
	if r.Log == nil {
		return nil
	}
	maps := make(map[wal.MapID]*Map)
	for _, m := range r.Maps {
		maps[m.id] = m
	}
	_, err := r.Replay(func(record wal.Record) error {
		err := r.redo(maps, record)
		if err == nil {
			r.Replayed++
		}
		return err
	})
	r.Maps = slices.DeleteFunc(r.Maps, func(m *Map) bool { return maps[m.id] != m })
	if !errors.Is(err, fault.ErrCorrupt) {
		return err
	}
	since := "the last checkpoint"
	if r.Replayed > 0 {
		since = fmt.Sprintf("record %s of the log", show.Count(r.Replayed))
	}
	r.warn("every change since %s is lost, so entries deleted since are back: %s", since, survey.Cause(err))
	return nil
}

func (r *rescue) redo(maps map[wal.MapID]*Map, record wal.Record) error {
	switch m := maps[record.Map]; {
	case record.Kind == wal.Batch:
		for inner, err := range wal.BatchRecords(record.Value) {
			if err == nil {
				err = r.redo(maps, inner)
			}
			if err != nil {
				return err
			}
		}
	case record.Kind == wal.Create:
		mapType, err := store.ParseType(record.Value)
		if err == nil {
			maps[record.Map], err = r.addMap(store.Listing{Name: string(record.Key), ID: record.Map, Type: mapType})
		}
		return err
	case record.Kind == wal.Drop:
		delete(maps, record.Map)
	case m == nil:
		return fmt.Errorf("%w: the log changes map %d, of which no trace is left", fault.ErrCorrupt, record.Map)
	default:
		return store.Redo(m.Tree, record)
	}
	return nil
}
