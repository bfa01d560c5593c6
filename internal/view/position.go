package view

import (
	"runtime"

	"github.com/offheap-go/bbtree/internal/entry"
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

// At returns the entry at an index of a counted or packed map.
func (m *Map[K, V]) At(index int) (k K, v V, ok bool) {
	if index >= m.Len() || index < 0 {
		return k, v, false
	}
	if m.pack != nil {
		return m.packedEntry(m.pack.At(index), nil)
	}
	t := m.engine()
	if k, v, ok = m.entryAt(t, t.At(index)); !ok {
		m.mustBeOpen() // nothing else may change it during a read
	}
	return k, v, ok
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
