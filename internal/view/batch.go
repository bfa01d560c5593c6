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
	index   map[any]bool // of trees and handles; nil while they are few
	err     error        // the first
}

// longestScan is about the most handles that are faster to scan than to index.
const longestScan = 128

// A handle is a map of any type. It keeps the map's tree alive.
type handle interface{ writable() (*tree.Tree, error) }

// Len returns the number of writes.
func (b *Batch) Len() int { return b.count }

// Reset empties the batch and keeps its space, but for the index: to clear a
// large one would slow every later use.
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
	if len(b.handles) >= longestScan {
		b.enlistByIndex(m, t)
	} else if !slices.Contains(b.handles, handle(m)) {
		b.enlist(m, t, slices.Contains(b.trees, t))
	}
	if b.count++; len(record.Key) <= entry.MaxKey { // a longer one is not there to delete
		b.records = wal.AppendToBatch(b.records, record)
	}
	return nil
}

// enlist adds a new handle, whose tree another may have brought.
func (b *Batch) enlist(m handle, t *tree.Tree, hasTree bool) {
	b.handles = append(b.handles, m)
	if !hasTree {
		b.trees = append(b.trees, t)
	}
}

// enlistByIndex adds a handle unless the batch has it, in constant time.
func (b *Batch) enlistByIndex(m handle, t *tree.Tree) {
	if b.index == nil {
		b.makeIndex()
	}
	if !b.index[m] {
		b.enlist(m, t, b.index[t])
		b.index[m] = true
		b.index[t] = true
	}
}

func (b *Batch) makeIndex() {
	b.index = make(map[any]bool, 4*longestScan)
	for _, m := range b.handles {
		b.index[m] = true
	}
	for _, t := range b.trees {
		b.index[t] = true
	}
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
