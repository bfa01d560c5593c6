package view

import (
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// Min returns the first entry.
func (m *Map[K, V]) Min() (K, V, bool) { return m.end(false) }

// Max returns the last entry.
func (m *Map[K, V]) Max() (K, V, bool) { return m.end(true) }

func (m *Map[K, V]) end(last bool) (K, V, bool) {
	t := m.engine()
	if k, v, ok := m.entryAt(t, t.End(last)); ok {
		return k, v, true
	}
	s := m.Span()
	return s.end(last)
}

// entryAt is a short cut past a walk, for the simplest keys. It may give up.
func (m *Map[K, V]) entryAt(t *tree.Tree, at tree.Place) (k K, v V, ok bool) {
	switch {
	case !at.Found:
		return k, v, false
	case unsafe.Sizeof(k) <= 8 && m.direct:
		setWord(&k, at.Leaf.Word(at.Index), m.flip)
		v, ok = load[V](at.Leaf.ValueAt(at.Index, unsafe.Sizeof(v))), true
	case m.codecs.Keys.isText():
		k, v, ok = m.textEntryAt(t, at)
	}
	ok = ok && t.Valid(at.Leaf, at.Version)
	runtime.KeepAlive(m)
	return k, v, ok
}

func (m *Map[K, V]) textEntryAt(t *tree.Tree, at tree.Place) (k K, v V, ok bool) {
	c, key := m.codecs, t.KeyAt(at)
	setText(&k, c.Keys.shape, key)
	if c.Values.shape != plan.Memory {
		v, ok = m.value(key, &at)
		return k, v, ok
	}
	value, _ := at.Leaf.Value(at.Index)
	copy(memoryOf(&v), value)
	return k, v, len(value) == c.Values.Width
}

// At returns the entry at an index of a counted or packed map.
func (m *Map[K, V]) At(index int) (k K, v V, ok bool) {
	if index >= m.Len() || index < 0 {
		return k, v, false
	}
	if m.numbers {
		return m.atNumbers(index)
	}
	if t := m.engine(); m.pack == nil {
		if k, v, ok = m.entryAt(t, t.At(index)); ok {
			return k, v, true
		}
	}
	w := walkers.Get().(*walker)
	w.startAt(m.engine(), m.pack, index)
	return m.first(w)
}

// Rank returns how many keys of a counted or packed map are below k.
func (m *Map[K, V]) Rank(k K) (index int, found bool) {
	var b buffer
	key, err := m.coders().Keys.encode(&k, &b)
	Must(err)
	index = m.rank(entry.Gap{Key: key, Side: entry.Before})
	b.release()
	return index, m.Contains(k)
}

func (m *Map[K, V]) rank(g entry.Gap) int {
	if m.pack != nil {
		return m.pack.Rank(g)
	}
	defer runtime.KeepAlive(m)
	return m.engine().Rank(g)
}
