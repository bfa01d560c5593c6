package view

import (
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A Cursor is a place in a span. It holds a copy of its entry, and pins nothing.
type Cursor[K, V any] struct {
	span     Span[K, V]
	w        *walker
	at       int     // in the walker's batch
	words    []int64 // the batch's keys, if the map is direct and the cursor valid
	valid    bool
	backward bool
}

// Cursor returns a cursor that has no position yet.
func (s Span[K, V]) Cursor() *Cursor[K, V] { return &Cursor[K, V]{span: s} }

// First moves to the span's least key.
func (c *Cursor[K, V]) First() bool { return c.enter(c.span, false) }

// Last moves to the span's greatest key.
func (c *Cursor[K, V]) Last() bool { return c.enter(c.span, true) }

// Seek moves to the least key at or above k.
func (c *Cursor[K, V]) Seek(k K) bool { return c.enter(c.span.From(k), false) }

// SeekFloor moves to the greatest key at or below k.
func (c *Cursor[K, V]) SeekFloor(k K) bool { return c.enter(c.span.To(k), true) }

// enter moves to an end of part of the span.
func (c *Cursor[K, V]) enter(part Span[K, V], backward bool) bool {
	if part.m == nil {
		return false
	}
	if c.w == nil {
		c.w = new(walker)
	}
	c.valid, c.words, c.backward = false, nil, backward
	part.start(c.w, backward, false)
	c.w.fill(0, 1)
	return c.arrive()
}

func (c *Cursor[K, V]) arrive() bool {
	c.at, c.valid = 0, c.w.batch.Len > 0
	if c.span.m.direct {
		c.words = c.w.batch.Words
	}
	runtime.KeepAlive(c.span.m)
	return c.valid
}

// Next moves to the next key.
func (c *Cursor[K, V]) Next() bool { return c.step(false) }

// Prev moves to the previous key.
func (c *Cursor[K, V]) Prev() bool { return c.step(true) }

// hasWord reports whether entry i of the batch can be read without decoding, from
// a map that is open.
func (c *Cursor[K, V]) hasWord(i int) bool { return i < len(c.words) && c.span.m.tree.Load().IsOpen() }

func (c *Cursor[K, V]) step(backward bool) bool {
	if backward == c.backward && c.hasWord(c.at+1) && c.w.guard.Holds() {
		c.at++
		return true
	}
	return c.move(backward)
}

func (c *Cursor[K, V]) move(backward bool) bool {
	if !c.Valid() {
		return false
	}
	if backward != c.backward {
		rest := c.span
		if key := c.w.batch.Key(c.at); backward {
			rest.lower(boundAt(key, entry.Before))
		} else {
			rest.raise(boundAt(key, entry.After))
		}
		return c.enter(rest, backward)
	}
	if c.at+1 < c.w.batch.Len && c.w.guard.Holds() {
		c.at++
		return true
	}
	c.valid, c.words = false, nil // if the fill panics, the batch is gone
	c.w.refill(c.at+1, longestBatch)
	return c.arrive()
}

// Valid reports whether the cursor is at an entry.
func (c *Cursor[K, V]) Valid() bool {
	if c.span.m != nil {
		c.span.m.mustBeOpen()
	}
	return c.valid
}

// Key returns the entry's key, or the zero key.
func (c *Cursor[K, V]) Key() (k K) {
	if c.hasWord(c.at) {
		setWord(&k, c.words[c.at], c.span.m.flip)
	} else if c.Valid() {
		k = c.span.m.codecs.Keys.mustDecode(c.w.batch.Key(c.at))
	}
	return k
}

// Value returns the entry's value, or the zero value.
func (c *Cursor[K, V]) Value() (v V) {
	if size := len(memoryOf(&v)); c.hasWord(c.at) && size > 0 {
		v = load[V](unsafe.Pointer(&c.w.batch.Values[c.at*size]))
	} else if c.Valid() {
		v = c.span.m.codecs.Values.mustDecode(c.w.batch.Value(c.at))
	}
	return v
}

// Raw lends the entry's encodings, until the cursor moves.
func (c *Cursor[K, V]) Raw() (key, value []byte) {
	if !c.Valid() {
		return nil, nil
	}
	return c.w.batch.Key(c.at), c.w.batch.Value(c.at)
}
