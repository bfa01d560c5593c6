package view

import (
	"slices"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A Cursor is a place in a span. It holds a copy of its entry, and pins nothing.
type Cursor[K, V any] struct {
	at         int // in the walker's batch
	next, prev int // the last entry of it to which these may go with only guard to ask
	keys       half[K]
	values     half[V]
	valid      bool
	backward   bool
	parked     bool // the entry is in keys and values alone, and the walker has not been started
	mayPark    bool
	span       Span[K, V]
	walker
}

// A half is a cursor's keys or its values. Those of a batch are decoded together
// if its first is asked for, and otherwise singly.
type half[T any] struct {
	ready  []T  // by index in the batch, if they can be handed out again and again
	unique []T  // if they cannot
	handed int  // how many of those have gone, or been passed
	only   [1]T // what is ready in a parked cursor
	run    run[T]
}

// Cursor returns a cursor that has no position yet.
func (s Span[K, V]) Cursor() *Cursor[K, V] {
	c := &Cursor[K, V]{span: s, walker: walker{open: page.Broken()}}
	if s.m != nil && s.lo.side == entry.Start && s.hi.side == entry.End {
		codecs := s.m.coders()
		c.mayPark = codecs.Keys.mayPark() && codecs.Values.mayPark()
	}
	return c
}

// mayPark reports whether a decoded value can stand in for its encoding.
func (c *Coder[T]) mayPark() bool { return c.isPlain() && c.immutable }

// First moves to the span's least key.
func (c *Cursor[K, V]) First() bool { return c.enter(c.span.lo.gap(), false, 1) }

// Last moves to the span's greatest key.
func (c *Cursor[K, V]) Last() bool { return c.enter(c.span.hi.gap(), true, 1) }

// Seek moves to the least key at or above k.
func (c *Cursor[K, V]) Seek(k K) bool { return c.seek(k, entry.Before, false) }

// SeekFloor moves to the greatest key at or below k.
func (c *Cursor[K, V]) SeekFloor(k K) bool { return c.seek(k, entry.After, true) }

// seek moves to the first entry beyond a side of k. Where it can it parks there, as
// quickly as a lookup, and leaves starting a walk to the first step.
func (c *Cursor[K, V]) seek(k K, side entry.Side, backward bool) bool {
	if !c.mayPark {
		return c.walkFrom(k, side, backward, 1)
	}
	m := c.span.m
	if c.leave(); !c.open.Holds() {
		m.watch(&c.walker)
	}
	key, value, ok, none := m.beside(k, side, backward)
	if !ok {
		return !none && c.walkFrom(k, side, backward, 1)
	}
	c.keys.ready, c.values.ready = c.keys.only[:], c.values.only[:]
	c.keys.only[0], c.values.only[0] = key, value
	c.valid, c.parked = true, true
	return true
}

func (c *Cursor[K, V]) walkFrom(k K, side entry.Side, backward bool, most int) bool {
	if c.span.m == nil {
		return false
	}
	var b buffer
	key, err := c.span.m.coders().Keys.encode(&k, &b)
	Must(err)
	from := entry.Gap{Key: key, Side: side}
	if lo, hi := &c.span.lo, &c.span.hi; backward {
		if hi.side != entry.End && hi.gap().Compare(from) < 0 {
			from = hi.gap()
		}
	} else if lo.side != entry.Start && lo.gap().Compare(from) > 0 {
		from = lo.gap()
	}
	valid := c.enter(from, backward, most)
	b.release()
	return valid
}

// enter moves to the first entry beyond a gap, with a batch of up to most.
func (c *Cursor[K, V]) enter(from entry.Gap, backward bool, most int) bool {
	m := c.span.m
	if m == nil {
		return false
	}
	c.leave()
	if m.watch(&c.walker); backward {
		c.start(m.engine(), m.pack, c.span.lo.gap(), from, true, false)
	} else {
		c.start(m.engine(), m.pack, from, c.span.hi.gap(), false, false)
	}
	c.fill(0, most)
	return c.arrive(backward)
}

// leave makes the cursor invalid, as it must stay if a fill panics.
func (c *Cursor[K, V]) leave() {
	c.at, c.next, c.prev, c.valid, c.parked = 0, 0, 0, false, false
	c.keys.forget()
	c.values.forget()
}

func (h *half[T]) forget() { h.ready, h.unique = h.ready[:0], h.unique[:0] }

func (c *Cursor[K, V]) arrive(backward bool) bool {
	c.valid, c.backward = c.batch.Len > 0, backward
	switch o := c.span.m.owner; {
	case o != nil && o.file != nil: // it may be closed without a change to any leaf
	case backward:
		c.prev = c.batch.Len - 1
	default:
		c.next = c.batch.Len - 1
	}
	return c.valid
}

// Next, Prev, Key and Value pass their slow paths as arguments, because the compiler
// counts a call of a parameter as cheap. That just lets it inline them, through a face.

// Next moves to the next key.
func (c *Cursor[K, V]) Next() bool { return c.nextOr(func() bool { return c.move(false) }) }

func (c *Cursor[K, V]) nextOr(move func() bool) bool {
	if c.at < c.next && c.guard.Holds() {
		c.at++
		return true
	}
	return move()
}

// Prev moves to the previous key.
func (c *Cursor[K, V]) Prev() bool { return c.prevOr(func() bool { return c.move(true) }) }

func (c *Cursor[K, V]) prevOr(move func() bool) bool {
	if c.at < c.prev && c.guard.Holds() {
		c.at++
		return true
	}
	return move()
}

func (c *Cursor[K, V]) move(backward bool) bool {
	if !c.Valid() {
		return false
	}
	side := entry.After
	if backward {
		side = entry.Before
	}
	if c.parked {
		return c.walkFrom(c.keys.only[0], side, backward, batchGrowth)
	}
	if backward != c.backward {
		// It is done with the key before it fills the batch.
		return c.enter(entry.Gap{Key: c.batch.Key(c.at), Side: side}, backward, 1)
	}
	used := c.at + 1
	if used < c.batch.Len && c.guard.Holds() {
		c.at++
		return true
	}
	c.leave()
	c.refill(used, longestBatch)
	return c.arrive(backward)
}

// Valid reports whether the cursor is at an entry.
func (c *Cursor[K, V]) Valid() bool {
	if c.span.m != nil && !c.open.Holds() {
		c.span.m.watch(&c.walker)
	}
	return c.valid
}

// Key returns the entry's key, or the zero key.
func (c *Cursor[K, V]) Key() K { return c.keyOr(func() K { return c.decodeKey() }) }

func (c *Cursor[K, V]) keyOr(decode func() K) K {
	if c.open.Holds() && c.at < len(c.keys.ready) {
		return c.keys.ready[c.at]
	}
	return decode()
}

// Value returns the entry's value, or the zero value.
func (c *Cursor[K, V]) Value() V { return c.valueOr(func() V { return c.decodeValue() }) }

func (c *Cursor[K, V]) valueOr(decode func() V) V {
	if c.open.Holds() && c.at < len(c.values.ready) {
		return c.values.ready[c.at]
	}
	return decode()
}

func (c *Cursor[K, V]) decodeKey() (k K) {
	if !c.Valid() {
		return k
	} else if c.parked {
		return c.keys.only[0]
	}
	h, coder, b := &c.keys, &c.span.m.codecs.Keys, c.batch
	if h.wantsRun(c.at, b.Len) {
		h.hold(coder, h.run.decodeKeys(coder, b, 0, b.Len))
	}
	if coder.isInteger() && len(b.Words) > 0 {
		setWord(&k, b.Words[c.at], coder.flip)
		return k
	}
	return h.take(coder, c.at, b.Key(c.at))
}

func (c *Cursor[K, V]) decodeValue() (v V) {
	if !c.Valid() {
		return v
	} else if c.parked {
		return c.values.only[0]
	}
	h, coder, b := &c.values, &c.span.m.codecs.Values, c.batch
	if h.wantsRun(c.at, b.Len) {
		h.hold(coder, h.run.decodeValues(coder, b, 0, b.Len))
	}
	return h.take(coder, c.at, b.Value(c.at))
}

func (h *half[T]) wantsRun(at, count int) bool {
	return at == 0 && count > 1 && len(h.ready)+len(h.unique) == 0
}

func (h *half[T]) hold(c *Coder[T], decoded []T) {
	if c.immutable {
		h.ready = decoded
	} else {
		h.unique, h.handed = decoded, 0
	}
}

// take returns the caller's own copy of an item, which has that encoding.
func (h *half[T]) take(c *Coder[T], at int, encoded []byte) T {
	switch {
	case at < len(h.ready):
		return h.ready[at]
	case at < len(h.unique) && at >= h.handed:
		h.handed = at + 1
		return h.unique[at]
	case c.scribbles():
		h.run.encoded = append(h.run.encoded[:0], encoded...)
		encoded = h.run.encoded
	}
	return c.mustConsume(encoded)
}

// Raw lends the entry's encodings, until the cursor moves.
func (c *Cursor[K, V]) Raw() (key, value []byte) {
	if !c.Valid() {
		return nil, nil
	}
	if codecs := c.span.m.codecs; c.parked {
		return c.keys.encodeOnly(&codecs.Keys), c.values.encodeOnly(&codecs.Values)
	}
	return c.batch.Key(c.at), c.batch.Value(c.at)
}

func (h *half[T]) encodeOnly(c *Coder[T]) []byte {
	h.run.encoded, _ = c.Append(h.run.encoded[:0], &h.only[0]) // a plain codec cannot fail
	return slices.Clip(h.run.encoded)
}
