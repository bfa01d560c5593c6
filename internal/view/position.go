package view

import (
	"runtime"

	"github.com/offheap-go/bbtree/internal/entry"
)

// End returns the first entry, or the last.
func (m *Map[K, V]) End(last bool) (K, V, bool) {
	t := m.engine()
	if k, v, ok := m.entryAt(t, t.End(last)); ok {
		return k, v, true
	}
	s := m.Span()
	return s.End(last)
}

// At returns the entry at an index of a counted or packed map.
func (m *Map[K, V]) At(index int) (k K, v V, ok bool) {
	if m.pack != nil {
		if index >= m.pack.Len() || index < 0 {
			return k, v, false
		}
		return m.packedEntry(m.pack.At(index), nil)
	}
	t := m.engine()
	if k, v, ok := m.entryAt(t, t.At(index)); ok {
		return k, v, true
	}
	t.MustBeOpen() // nothing else may change it during a read
	runtime.KeepAlive(m)
	return k, v, false
}

// Rank returns how many keys of a counted or packed map are below k.
func (m *Map[K, V]) Rank(k K) (index int, found bool) {
	var b buffer
	key, err := m.coders().Keys.encode(&k, &b)
	if Must(err); m.pack != nil {
		index, found = m.pack.Rank(entry.Gap{Key: key, Side: entry.Before}), m.pack.Contains(key)
	} else {
		index, found = m.engine().RankOf(key)
	}
	b.release()
	runtime.KeepAlive(m)
	return index, found
}

func (m *Map[K, V]) rank(g entry.Gap) int {
	if m.pack != nil {
		return m.pack.Rank(g)
	}
	defer runtime.KeepAlive(m)
	return m.engine().Rank(g)
}
