package view

import (
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/plan"
)

// Len returns the number of entries.
func (m *Map[K, V]) Len() int {
	if m.pack != nil {
		return m.pack.Len()
	}
	entries := m.engine().Len()
	runtime.KeepAlive(m)
	return entries
}

// Get returns k's value.
func (m *Map[K, V]) Get(k K) (V, bool) {
	if unsafe.Sizeof(k) <= 8 && unsafe.Sizeof(*new(V)) == 8 && m.direct && m.stride() == 8 {
		if value, found, valid := m.tree.Load().GetPair(wordOf(&k, m.flip())); valid {
			runtime.KeepAlive(m)
			return load[V](unsafe.Pointer(&value)), found
		}
	} else if unsafe.Sizeof(k) <= 8 && m.direct {
		var v V
		t := m.tree.Load()
		leaf, version, index, found := t.FindWord(wordOf(&k, m.flip()))
		if found {
			v = loadValue[V](leaf.ValueAt(index, m.stride()), m.stride())
		}
		if t.Valid(leaf, version) {
			runtime.KeepAlive(m)
			return v, found
		}
	} else if unsafe.Sizeof(*new(V)) == 0 && m.lends {
		return *new(V), m.Contains(k)
	} else if m.lends {
		var v V
		var b buffer
		t := m.tree.Load()
		at := t.FindBytes(m.codecs.Keys.lend(&k))
		ok := m.valueAt(&v, t, at, &b)
		if b.release(); ok {
			return v, at.Found
		}
	}
	if unsafe.Sizeof(k) <= 8 && m.numbers {
		if unsafe.Sizeof(*new(V)) > 8 || !m.pack.HasOneNumber() {
			return m.getNumbers(k)
		}
		number, found := m.pack.GetNumber(numberOf(&k, m.flip()))
		return load[V](unsafe.Pointer(&number)), found
	}
	return m.get(k)
}

func (m *Map[K, V]) get(k K) (v V, found bool) {
	var b buffer
	key, err := m.coders().Keys.encode(&k, &b)
	if err != nil {
		m.mustBeOpen()
		return v, false // it cannot have been stored
	}
	v, found = m.value(key, &b)
	b.release()
	return v, found
}

// value reads and decodes key's value. The key may be in the buffer.
func (m *Map[K, V]) value(key []byte, b *buffer) (v V, found bool) {
	if t := m.tree.Load(); t != nil {
		if at := t.Find(key); m.valueAt(&v, t, at, b) {
			return v, at.Found
		}
	}
	return m.fetchValue(key, b)
}

// fetchValue is value for either engine, and however busy a tree is.
func (m *Map[K, V]) fetchValue(key []byte, b *buffer) (v V, found bool) {
	c := &m.coders().Values
	switch {
	case c.isText():
		value, found := m.fetch(key, nil)
		if found {
			setText(&v, c.shape, value)
		}
		return v, found
	case c.shape == plan.Memory:
		if value, found := m.fetch(key, memoryOf(&v)[:0]); !found {
			var none V
			return none, false
		} else if len(value) == c.Width {
			copy(memoryOf(&v), value) // nothing to do, unless a torn read outgrew v
			return v, true
		}
	case c.flat && c.Width <= len(b.short):
		var short [len(b.short)]byte
		if value, found := m.fetch(key, short[:0]); !found || c.decodePlain(&v, value) {
			return v, found
		}
	}
	if value, found := m.fetch(key, b.spare()); found {
		return c.mustConsume(b.keepSpare(value)), true
	}
	return *new(V), false
}

// fetch appends key's encoded value to dst.
func (m *Map[K, V]) fetch(key, dst []byte) (value []byte, found bool) {
	if m.pack != nil {
		return m.pack.Get(key, dst)
	}
	value, found = m.engine().Get(key, dst)
	runtime.KeepAlive(m)
	return value, found
}

// Contains reports whether k is present.
func (m *Map[K, V]) Contains(k K) (found bool) {
	if m.direct || m.numbers {
		_, found = m.Get(k)
		return found
	}
	if m.lends {
		t := m.tree.Load()
		if at := t.FindBytes(m.codecs.Keys.lend(&k)); t.Valid(at.Leaf, at.Version) {
			runtime.KeepAlive(m)
			return at.Found
		}
	}
	var b buffer
	if key, err := m.coders().Keys.encode(&k, &b); err == nil && m.pack != nil {
		found = m.pack.Contains(key)
	} else if err == nil {
		found = m.engine().Contains(key)
	}
	b.release()
	m.mustBeOpen()
	return found
}

// View lends k's encoded value to f.
func (m *Map[K, V]) View(k K, f func(encoded []byte)) bool {
	var b buffer
	key, err := m.coders().Keys.encode(&k, &b)
	if err != nil {
		m.mustBeOpen()
		return false
	}
	value, found := m.fetch(key, b.spare())
	if found {
		f(b.keepSpare(value))
	}
	b.release()
	return found
}
