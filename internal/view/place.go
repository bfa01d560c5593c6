package view

import (
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// These decode one entry from where a descent ended. They give up if the place is
// out of date, and panic only on bytes that have been validated.

// beside returns the entry just above a side of k, or just below, or is sure that
// there is none, or gives up. The keys' codec must be one that cannot fail.
func (m *Map[K, V]) beside(k K, side entry.Side, below bool) (key K, value V, ok, none bool) {
	var at tree.Place
	t := m.engine()
	if unsafe.Sizeof(k) <= 8 && m.direct {
		at, none = t.BesideWord(wordOf(&k, m.flip()), side, below)
		key, value, ok = m.entryAt(t, at)
		return key, value, ok, none
	}
	var b buffer
	encoded, _ := m.coders().Keys.encode(&k, &b)
	if g := (entry.Gap{Key: encoded, Side: side}); m.pack == nil {
		at, none = t.Beside(g, below)
		key, value, ok = m.entryAt(t, at)
	} else {
		lo, hi := g, entry.Gap{Side: entry.End}
		if below {
			lo, hi = entry.Gap{Side: entry.Start}, g
		}
		place, found := m.pack.First(&lo, &hi, below)
		if none = !found; found {
			key, value, ok = m.packedEntry(place, encoded)
		}
	}
	b.release()
	return key, value, ok, none
}

// entryAt returns the entry at a place, or false if there is none or it gives up.
func (m *Map[K, V]) entryAt(t *tree.Tree, at tree.Place) (k K, v V, ok bool) {
	if !at.Found {
		return k, v, false
	}
	if unsafe.Sizeof(k) > 8 || !m.direct {
		return m.decodeAt(t, at)
	}
	word, value := at.Leaf.Columns().Pair(at.Index, unsafe.Sizeof(v), m.stride())
	k, v = keyOf[K](word, m.flip()), loadValue[V](value, m.stride())
	ok = t.Valid(at.Leaf, at.Version)
	runtime.KeepAlive(m)
	return k, v, ok
}

func (m *Map[K, V]) decodeAt(t *tree.Tree, at tree.Place) (k K, v V, ok bool) {
	var b buffer
	c := &m.codecs.Keys
	switch {
	case c.isInteger() && t.Layout().Kind == page.Fixed:
		setWord(&k, at.Leaf.Word(at.Index), c.flip)
		ok = true
	case c.isPlain():
		var space page.KeySpace
		ok = c.decodePlain(&k, t.KeyAt(at, space[:0]))
	}
	if !ok {
		key := b.keep(t.KeyAt(at, b.space()))
		if ok = t.Valid(at.Leaf, at.Version); ok {
			k = c.mustConsume(key)
		}
	}
	ok = ok && m.valueAt(&v, t, at, &b)
	b.release()
	return k, v, ok
}

// valueAt sets v, if the place has an entry. If it gives up, v may be anything.
func (m *Map[K, V]) valueAt(v *V, t *tree.Tree, at tree.Place, b *buffer) (ok bool) {
	if at.Found {
		c := &m.codecs.Values
		switch stored, chain := at.Leaf.Value(at.Index); {
		case chain.Head != 0:
			return m.spilledAt(v, t, at, chain, b)
		case c.shape == plan.Memory && len(stored) == int(unsafe.Sizeof(*v)):
			*v = loadFrom[V](stored)
		case !c.decodePlain(v, stored):
			stored = b.keepSpare(append(b.spare(), stored...))
			if ok = t.Valid(at.Leaf, at.Version); ok {
				*v = c.mustConsume(stored)
			}
			runtime.KeepAlive(m)
			return ok
		}
	}
	ok = t.Valid(at.Leaf, at.Version)
	runtime.KeepAlive(m)
	return ok
}

func (m *Map[K, V]) spilledAt(v *V, t *tree.Tree, at tree.Place, chain page.Ref, b *buffer) (ok bool) {
	var value []byte
	if c := &m.codecs.Values; c.isText() {
		value, ok = t.SpilledAt(at, chain, nil)
		setText(v, c.shape, value)
	} else if value, ok = t.SpilledAt(at, chain, b.spare()); ok {
		*v = c.mustConsume(b.keepSpare(value))
	}
	runtime.KeepAlive(m)
	return ok
}
