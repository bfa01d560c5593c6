package view

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
)

// A Span is a range of a map's keys. The zero Span is empty.
type Span[K, V any] struct {
	m      *Map[K, V]
	lo, hi bound
}

// Span returns the span of every key.
func (m *Map[K, V]) Span() Span[K, V] { return Span[K, V]{m: m, hi: bound{side: entry.End}} }

func (m *Map[K, V]) mustOwn(s Span[K, V]) {
	if s.m != nil && s.m != m {
		panic("bbtree: the span belongs to another map")
	}
}

func (s *Span[K, V]) raise(lo bound) {
	if s.lo.side == entry.Start || lo.gap().Compare(s.lo.gap()) > 0 {
		s.lo = lo
	}
}

func (s *Span[K, V]) lower(hi bound) {
	if s.hi.side == entry.End || hi.gap().Compare(s.hi.gap()) < 0 {
		s.hi = hi
	}
}

// put sets a bound that has no key to one side of k.
func (m *Map[K, V]) put(b *bound, k K, side entry.Side) {
	c := &m.coders().Keys
	switch b.side = side; {
	case c.isInteger():
		b.shortLen = uint8(len(entry.AppendWord(b.short[:0], wordOf(&k, c.flip), c.Width)))
	case c.shape == plan.String:
		b.long = load[string](unsafe.Pointer(&k))
	default:
		var space buffer
		key, err := c.encode(&k, &space)
		Must(err)
		b.set(key, side)
		space.release()
	}
}

// narrow moves one of the span's bounds to a side of k, if that is inward. An open
// bound is set in place, since copying one that was just written stalls.
func (s *Span[K, V]) narrow(end *bound, k K, side entry.Side) {
	var b bound
	switch {
	case s.m == nil:
	case !end.gap().Keyed():
		s.m.put(end, k, side)
	case end == &s.lo:
		s.m.put(&b, k, side)
		s.raise(b)
	default:
		s.m.put(&b, k, side)
		s.lower(b)
	}
}

// From narrows the span to keys at or above k.
func (s Span[K, V]) From(k K) Span[K, V] {
	s.narrow(&s.lo, k, entry.Before)
	return s
}

// Above narrows the span to keys above k.
func (s Span[K, V]) Above(k K) Span[K, V] {
	s.narrow(&s.lo, k, entry.After)
	return s
}

// To narrows the span to keys at or below k.
func (s Span[K, V]) To(k K) Span[K, V] {
	s.narrow(&s.hi, k, entry.After)
	return s
}

// Below narrows the span to keys below k.
func (s Span[K, V]) Below(k K) Span[K, V] {
	s.narrow(&s.hi, k, entry.Before)
	return s
}

// Range narrows the span to keys from lo up to hi.
func (s Span[K, V]) Range(lo, hi K) Span[K, V] {
	s.narrow(&s.lo, lo, entry.Before)
	s.narrow(&s.hi, hi, entry.Before)
	return s
}

// Between is Span().Range(lo, hi) with a choice of sides, and without the copies.
// The side of an open end is Start or End, and its key is ignored.
func (m *Map[K, V]) Between(lo K, loSide entry.Side, hi K, hiSide entry.Side) (s Span[K, V]) {
	if s.m = m; loSide != entry.Start {
		m.put(&s.lo, lo, loSide)
	}
	if s.hi.side = hiSide; hiSide != entry.End {
		m.put(&s.hi, hi, hiSide)
	}
	return s
}

// Prefix narrows the span to keys that start with p.
func (s Span[K, V]) Prefix(p K) Span[K, V] {
	if s.m == nil {
		return s
	}
	if image := s.m.coders().Keys.image; image == nil || image.Shape != plan.String && image.Shape != plan.Bytes {
		panic(fmt.Sprintf("bbtree: Prefix needs string or []byte keys, and these are %s", s.m.coders().Keys.Name))
	}
	var lo bound
	s.m.put(&lo, p, entry.Before)
	s.lower(boundAbove(lo.gap().Key))
	s.raise(lo)
	return s
}

// Leading narrows the span to keys whose first fields equal k's.
func (s Span[K, V]) Leading(k K, fields int) Span[K, V] {
	return s.leading("Leading", k, fields, false)
}

// LeadingPrefix is Leading, with the last of the fields matched as a prefix.
func (s Span[K, V]) LeadingPrefix(k K, fields int) Span[K, V] {
	return s.leading("LeadingPrefix", k, fields, true)
}

func (s Span[K, V]) leading(caller string, k K, fields int, lastAsPrefix bool) Span[K, V] {
	if s.m == nil {
		return s
	}
	var b buffer
	var prefix []byte
	var err error
	c := &s.m.coders().Keys
	if c.plan != nil {
		prefix, err = c.plan.AppendLeading(b.space(), unsafe.Pointer(&k), fields, lastAsPrefix)
	} else if leader, ok := c.custom.(plan.Leader[K]); ok {
		prefix, err = leader.AppendLeading(b.space(), k, fields, lastAsPrefix)
	} else {
		err = fmt.Errorf("it needs struct keys, and these are %s", c.Name)
	}
	if err != nil {
		panic(fmt.Sprintf("bbtree: %s: %v", caller, err))
	}
	s.raise(boundAt(b.keep(prefix), entry.Before))
	s.lower(boundAbove(prefix))
	b.release()
	return s
}

// start starts a walk of the span, which has a map.
func (s *Span[K, V]) start(w *walker, backward, keysOnly bool) {
	w.start(s.m.engine(), s.m.pack, s.lo.gap(), s.hi.gap(), backward, keysOnly)
}

// End returns the span's first entry, or its last.
func (s *Span[K, V]) End(last bool) (k K, v V, ok bool) {
	if s.m == nil {
		return k, v, false
	}
	if s.m.pack != nil {
		return s.packedEnd(last)
	}
	near, far := &s.lo, &s.hi
	if last {
		near, far = far, near
	}
	if t := s.m.engine(); near.gap().Keyed() && !far.gap().Keyed() {
		at, none := t.Beside(near.gap(), last)
		if none {
			runtime.KeepAlive(s.m)
			return k, v, false
		}
		if k, v, ok := s.m.entryAt(t, at); ok {
			return k, v, true
		}
	}
	w := walkers.Get().(*walker)
	s.start(w, last, false)
	return s.m.first(w)
}

// first returns the first entry of a walk, and releases the walker.
func (m *Map[K, V]) first(w *walker) (k K, v V, ok bool) {
	if w.fill(0, 1); w.batch.Len > 0 {
		var err error
		k, v, err = m.codecs.decode(w.batch.Key(0), w.batch.Value(0))
		Must(err)
		ok = true
	}
	w.release()
	runtime.KeepAlive(m)
	return k, v, ok
}

// Count returns the number of entries in the span.
func (s Span[K, V]) Count() int {
	if s.m == nil {
		return 0
	}
	if s.m.pack != nil || s.m.engine().Counted() {
		return max(s.m.rank(s.hi.gap())-s.m.rank(s.lo.gap()), 0)
	}
	w := walkers.Get().(*walker)
	s.start(w, false, true)
	count := w.tree.Count()
	w.release()
	runtime.KeepAlive(s.m)
	return count
}
