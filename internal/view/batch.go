package view

import (
	"errors"
	"slices"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
)

// A Batch is encoded writes that have not been made.
type Batch struct {
	records []byte
	count   int
	trees   []*tree.Tree
	handles []handle
	err     error // the first
}

// A handle is a map of any type. It keeps the map's tree alive.
type handle interface{ writable() (*tree.Tree, error) }

// Len returns the number of writes.
func (b *Batch) Len() int { return b.count }

// Reset empties the batch and keeps its space.
func (b *Batch) Reset() {
	clear(b.trees)
	clear(b.handles)
	*b = Batch{records: b.records[:0], trees: b.trees[:0], handles: b.handles[:0]}
}

// SetIn adds a Set to the batch.
func (m *Map[K, V]) SetIn(b *Batch, k K, v V) {
	if b.err == nil {
		b.err = m.addTo(b, &k, &v)
	}
}

// DeleteIn adds a Delete to the batch.
func (m *Map[K, V]) DeleteIn(b *Batch, k K) {
	if b.err == nil {
		b.err = m.addTo(b, &k, nil)
	}
}

func (m *Map[K, V]) addTo(b *Batch, k *K, v *V) error {
	t, err := m.writable()
	if err != nil {
		return err
	}
	var keyBuffer, valueBuffer buffer
	defer keyBuffer.release()
	defer valueBuffer.release()
	record := wal.Record{Kind: wal.Delete, Map: t.ID()}
	if record.Key, err = m.codecs.Keys.encode(k, &keyBuffer); err == nil && v != nil {
		record.Kind = wal.Put
		if record.Value, err = m.codecs.Values.encode(v, &valueBuffer); err == nil {
			err = t.Layout().Admit(len(record.Key), len(record.Value))
		}
	}
	if err != nil {
		return err
	}
	if !slices.Contains(b.handles, handle(m)) {
		b.handles = append(b.handles, m)
	}
	if !slices.Contains(b.trees, t) {
		b.trees = append(b.trees, t)
	}
	if b.count++; len(record.Key) <= entry.MaxKey { // a longer one is not there to delete
		b.records = wal.AppendToBatch(b.records, record)
	}
	return nil
}

// Commit makes the batch's writes, which are to m or to the maps of its store.
func (m *Map[K, V]) Commit(b *Batch) error {
	own, err := m.writable()
	if err != nil {
		return err
	}
	return b.Commit(func(t *tree.Tree) bool { return t == own || t.Log() != nil && t.Log() == own.Log() })
}

var errForeign = errors.New("bbtree: the batch has writes to a map that is not this one, nor in its store")

// Commit makes the writes if every tree belongs, and then empties the batch.
func (b *Batch) Commit(belongs func(*tree.Tree) bool) error {
	if b.err != nil || b.count == 0 {
		return b.err
	}
	for _, m := range b.handles {
		if t, err := m.writable(); err != nil {
			return err
		} else if !belongs(t) {
			return errForeign
		}
	}
	if err := tree.Commit(b.trees, b.records); err != nil {
		return err
	}
	b.Reset()
	return nil
}
