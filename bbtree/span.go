package bbtree

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/view"
)

// A Span is a range of a map's keys. It is a small value that holds bounds, not
// entries, so it shows the map as it is when read. Narrowing methods chain, as
// in m.Above(a).To(b), and follow the map's order. An inverted span is empty,
// and so is the zero Span.
type Span[K, V any] view.Span[K, V]

// From narrows the span to the keys at or above k.
func (s Span[K, V]) From(k K) Span[K, V] { return Span[K, V](view.Span[K, V](s).From(k)) }

// Above narrows the span to the keys above k.
func (s Span[K, V]) Above(k K) Span[K, V] { return Span[K, V](view.Span[K, V](s).Above(k)) }

// To narrows the span to the keys at or below k.
func (s Span[K, V]) To(k K) Span[K, V] { return Span[K, V](view.Span[K, V](s).To(k)) }

// Below narrows the span to the keys below k.
func (s Span[K, V]) Below(k K) Span[K, V] { return Span[K, V](view.Span[K, V](s).Below(k)) }

// Range narrows the span to the keys with lo <= key < hi.
func (s Span[K, V]) Range(lo, hi K) Span[K, V] { return Span[K, V](view.Span[K, V](s).Range(lo, hi)) }

// Prefix narrows the span to the keys that start with p. It panics unless keys
// are strings or byte slices.
func (s Span[K, V]) Prefix(p K) Span[K, V] { return Span[K, V](view.Span[K, V](s).Prefix(p)) }

// Leading narrows the span to the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (s Span[K, V]) Leading(k K, fields int) Span[K, V] {
	return Span[K, V](view.Span[K, V](s).Leading(k, fields))
}

// LeadingPrefix does what Leading does, except that the last of the fields, a
// string or byte slice, need only start with that of k.
func (s Span[K, V]) LeadingPrefix(k K, fields int) Span[K, V] {
	return Span[K, V](view.Span[K, V](s).LeadingPrefix(k, fields))
}

// All yields the entries in ascending order of key.
func (s Span[K, V]) All() iter.Seq2[K, V] { return view.Span[K, V](s).All() }

// Backward yields the entries in descending order of key.
func (s Span[K, V]) Backward() iter.Seq2[K, V] { return view.Span[K, V](s).Backward() }

// Keys yields the keys in ascending order.
func (s Span[K, V]) Keys() iter.Seq[K] { return view.Span[K, V](s).Keys() }

// Values yields the values in ascending order of key.
func (s Span[K, V]) Values() iter.Seq[V] { return view.Span[K, V](s).Values() }

// Min returns the entry with the least key, or false if there is none.
func (s Span[K, V]) Min() (K, V, bool) { return (*view.Span[K, V])(&s).End(false) }

// Max returns the entry with the greatest key, or false if there is none.
func (s Span[K, V]) Max() (K, V, bool) { return (*view.Span[K, V])(&s).End(true) }

// Cursor returns a cursor over the entries. It is invalid until it is
// positioned.
func (s Span[K, V]) Cursor() *Cursor[K, V] { return (*Cursor[K, V])(view.Span[K, V](s).Cursor()) }

// Raw yields the encoded keys and values in ascending order, without
// allocating. Both slices are reused at the next step: copy what you keep, and
// do not change them.
func (s Span[K, V]) Raw() iter.Seq2[[]byte, []byte] { return view.Span[K, V](s).Raw() }

// Count returns the number of entries. It takes logarithmic time on unsync and
// packed maps, and otherwise visits each leaf of the span.
func (s Span[K, V]) Count() int { return view.Span[K, V](s).Count() }
