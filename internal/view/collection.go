package view

import (
	"reflect"
	"runtime"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/tree"
)

// This file has what only a map with one writer can do, by moving whole nodes.

// CutOut is DeleteRange, by dropping subtrees.
func (m *Map[K, V]) CutOut(s Span[K, V]) (int, error) {
	m.mustOwn(s)
	t, err := m.writable()
	if err != nil || s.m == nil {
		return 0, err
	}
	defer runtime.KeepAlive(m)
	return t.CutOut(s.lo.gap(), s.hi.gap())
}

// SplitOff moves the entries at or above k to a new map.
func (m *Map[K, V]) SplitOff(k K) (*Map[K, V], error) {
	var b buffer
	defer b.release()
	key, err := m.coders().Keys.encode(&k, &b)
	if err != nil {
		return nil, err
	}
	return m.around(m.engine().SplitOff(entry.Gap{Key: key, Side: entry.Before}))
}

// Clone returns a copy of m. It only reads m.
func (m *Map[K, V]) Clone() (*Map[K, V], error) {
	if m.tree.Load() == nil {
		return new(Map[K, V]), nil
	}
	return m.around(m.engine().Clone())
}

// around returns a map with m's codecs around a new tree.
func (m *Map[K, V]) around(t *tree.Tree, err error) (*Map[K, V], error) {
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(m)
	return new(Map[K, V]).attach(t, m.codecs, ownerOf(t)), nil
}

// Append moves other's entries into m, all or none.
func (m *Map[K, V]) Append(other *Map[K, V]) error {
	t, err := m.writable()
	if err != nil || other == m || other.tree.Load() == nil {
		return err
	}
	defer runtime.KeepAlive(m)
	defer runtime.KeepAlive(other)
	if m.encodesLike(other) {
		return t.Absorb(other.engine())
	}
	recoded, err := m.around(t.NewLike())
	if err != nil {
		return err
	}
	defer recoded.Close()
	if err := other.engine().Err(); err != nil {
		return err
	}
	if err := recoded.Insert(other.Span().All()); err != nil {
		return err
	}
	if err := t.Absorb(recoded.engine()); err != nil {
		return err
	}
	return other.Clear()
}

// encodesLike reports whether the two maps are sure to give every entry the same
// bytes.
func (m *Map[K, V]) encodesLike(other *Map[K, V]) bool {
	a, b := m.coders(), other.coders()
	return a == b || a.Keys.same(&b.Keys) && a.Values.same(&b.Values)
}

// same does not trust the names of custom codecs: two with one name may differ.
func (c *Coder[T]) same(other *Coder[T]) bool {
	if c.custom == nil || other.custom == nil {
		return c.custom == nil && other.custom == nil && c.Name == other.Name
	}
	return reflect.ValueOf(c.custom).Comparable() && c.custom == other.custom
}
