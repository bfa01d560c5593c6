package view

import "slices"

// A half is a cursor's keys or its values. Those of a batch are decoded together
// if its first is asked for, and otherwise singly.
type half[T any] struct {
	ready  []T  // by index in the batch, if they can be handed out again and again
	unique []T  // if they cannot
	handed int  // how many of those have gone, or been passed
	only   [1]T // what is ready in a parked cursor
	run    run[T]
}

func (h *half[T]) forget() { h.ready, h.unique = h.ready[:0], h.unique[:0] }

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
