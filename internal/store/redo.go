package store

import (
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A redoQueue holds short puts and deletes back until their keys can descend
// together. That brings their nodes into the cache, where each then finds them.
type redoQueue struct {
	store   *Store
	count   int
	records [tree.MaxLanes]queued
	lanes   [tree.MaxLanes]tree.Lane
}

type queued struct {
	wal.Record // with its own copies of the key and the value
	at         wal.Position
}

// add takes the log's next record.
func (q *redoQueue) add(at wal.Position, r wal.Record) error {
	switch {
	case r.Kind == wal.Batch:
		return q.addBatch(at, r.Value)
	case r.Kind != wal.Put && r.Kind != wal.Delete, len(r.Value) > wal.MaxInline:
		if err := q.flush(); err != nil {
			return err
		}
		return atRecord(at, r.Kind, q.store.redo(r))
	}
	own := &q.records[q.count]
	own.at, own.Kind, own.Map = at, r.Kind, r.Map
	own.Key, own.Value = append(own.Key[:0], r.Key...), append(own.Value[:0], r.Value...)
	if q.count++; q.count < len(q.records) {
		return nil
	}
	return q.flush()
}

func (q *redoQueue) addBatch(at wal.Position, batch []byte) error {
	for r, err := range wal.BatchRecords(batch) {
		if err != nil {
			return atRecord(at, wal.Batch, err)
		}
		if err := q.add(at, r); err != nil {
			return err
		}
	}
	return nil
}

// flush applies the queued records, in order.
func (q *redoQueue) flush() error {
	records := q.records[:q.count]
	q.count = 0
	q.descend(records)
	for i := range records {
		if err := q.store.redo(records[i].Record); err != nil {
			return atRecord(records[i].at, records[i].Kind, err)
		}
	}
	return nil
}

// descend finds the records' keys, one map at a time.
func (q *redoQueue) descend(records []queued) {
	var found [tree.MaxLanes]bool
	for first := range records {
		if found[first] {
			continue
		}
		id, lanes := records[first].Map, q.lanes[:0]
		for i := first; i < len(records); i++ {
			if records[i].Map == id {
				found[i] = true
				lanes = append(lanes, tree.Lane{Key: records[i].Key, Word: entry.Word(records[i].Key)})
			}
		}
		if m := q.store.byID(id); m != nil && m.Tree.WantsLanes() {
			m.Tree.FindMany(lanes)
		}
	}
}

func atRecord(at wal.Position, kind wal.Kind, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the %v record at position %d: %w", kind, at, err)
}

func (s *Store) redo(r wal.Record) error {
	if r.Kind == wal.Create {
		return s.redoCreate(r)
	}
	m := s.byID(r.Map)
	if m == nil {
		return fmt.Errorf("%w: there is no map %d", fault.ErrCorrupt, r.Map)
	}
	if r.Kind == wal.Drop {
		s.shut(m).Release()
		return nil
	}
	return Redo(m.Tree, r)
}

// Redo applies a Put, Delete, DeleteRange or Clear record to a tree.
func Redo(t *tree.Tree, r wal.Record) (err error) {
	switch r.Kind {
	case wal.Put, wal.Delete:
		if !fits(r, t.Layout()) {
			return fmt.Errorf("%w: map %d cannot hold an entry of %d+%d bytes", fault.ErrCorrupt, r.Map, len(r.Key), len(r.Value))
		}
		_, err = t.Apply(&tree.Change{Key: r.Key, Value: r.Value, Remove: r.Kind == wal.Delete})
	case wal.DeleteRange:
		_, err = t.DeleteRange(entry.Gap{Key: r.Key, Side: entry.Before}, entry.Gap{Key: r.Value, Side: entry.After})
	case wal.Clear:
		err = t.Clear()
	}
	return err
}

func fits(r wal.Record, layout page.Layout) bool {
	if r.Kind == wal.Delete {
		return layout.Admit(len(r.Key), int(layout.ValueWidth)) == nil
	}
	return layout.Admit(len(r.Key), len(r.Value)) == nil
}

func (s *Store) redoCreate(r wal.Record) error {
	mapType, err := ParseType(r.Value)
	if err != nil {
		return err
	}
	name := string(r.Key)
	if r.Map <= s.lastMap || s.byName[name] != nil || len(name) > MaxName {
		return fmt.Errorf("%w: map %d cannot be created as %q", fault.ErrCorrupt, r.Map, name[:min(len(name), MaxName)])
	}
	s.add(s.newMap(name, r.Map, mapType))
	return nil
}
