package view

import (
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

// Cursor returns a cursor that has no position yet.
func (s Span[K, V]) Cursor() *Cursor[K, V] {
	c := &Cursor[K, V]{span: s, open: page.Broken()}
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
