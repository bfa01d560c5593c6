package bbtree

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/view"
)

// A Snapshot is a read-only view of a map at one moment, safe for concurrent
// use. While it is open, the map copies each node before first changing it, so
// close it when done. One that is forgotten is closed after it is collected.
type Snapshot[K, V any] view.Map[K, V]

// Snapshot returns the map's present entries, in constant time.
func (m *Map[K, V]) Snapshot() *Snapshot[K, V] {
	return (*Snapshot[K, V])(m.view().Snapshot(view.Returns))
}

func (s *Snapshot[K, V]) view() *view.Map[K, V] { return (*view.Map[K, V])(s) }

// Len returns the number of entries.
func (s *Snapshot[K, V]) Len() int { return s.view().Len() }

// Get returns the caller's own copy of the value of k, and whether k is
// present.
func (s *Snapshot[K, V]) Get(k K) (V, bool) { return (*view.Map[K, V])(s).Get(k) }

// Contains reports whether k is present, without decoding its value.
func (s *Snapshot[K, V]) Contains(k K) bool { return s.view().Contains(k) }

// View calls f with the encoded value of k, if k is present, and reports
// whether it is. The bytes are reused when f returns.
func (s *Snapshot[K, V]) View(k K, f func(encoded []byte)) bool { return s.view().View(k, f) }

// GetMany sets values[i] and found[i] as Get(keys[i]) would. On a large map it
// is several times faster, because the lookups overlap. It panics if values or
// found is shorter than keys.
func (s *Snapshot[K, V]) GetMany(keys []K, values []V, found []bool) {
	s.view().GetMany(keys, values, found)
}

// All yields the entries in ascending order of key.
func (s *Snapshot[K, V]) All() iter.Seq2[K, V] { return s.view().Span().All() }

// Backward yields the entries in descending order of key.
func (s *Snapshot[K, V]) Backward() iter.Seq2[K, V] { return s.view().Span().Backward() }

// Keys yields the keys in ascending order.
func (s *Snapshot[K, V]) Keys() iter.Seq[K] { return s.view().Span().Keys() }

// Values yields the values in ascending order of key.
func (s *Snapshot[K, V]) Values() iter.Seq[V] { return s.view().Span().Values() }

// Min returns the entry with the least key, or false if there is none.
func (s *Snapshot[K, V]) Min() (K, V, bool) { return (*view.Map[K, V])(s).End(false) }

// Max returns the entry with the greatest key, or false if there is none.
func (s *Snapshot[K, V]) Max() (K, V, bool) { return (*view.Map[K, V])(s).End(true) }

// Cursor returns a cursor over the entries. It is invalid until it is
// positioned.
func (s *Snapshot[K, V]) Cursor() *Cursor[K, V] { return (*Cursor[K, V])(s.view().Span().Cursor()) }

// Span returns the span of all keys.
func (s *Snapshot[K, V]) Span() Span[K, V] { return Span[K, V](s.view().Span()) }

// From returns the span of the keys at or above k.
func (s *Snapshot[K, V]) From(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(s).Between(k, entry.Before, k, entry.End))
}

// Above returns the span of the keys above k.
func (s *Snapshot[K, V]) Above(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(s).Between(k, entry.After, k, entry.End))
}

// To returns the span of the keys at or below k.
func (s *Snapshot[K, V]) To(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(s).Between(k, entry.Start, k, entry.After))
}

// Below returns the span of the keys below k.
func (s *Snapshot[K, V]) Below(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(s).Between(k, entry.Start, k, entry.Before))
}

// Range returns the span of the keys with lo <= key < hi.
func (s *Snapshot[K, V]) Range(lo, hi K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(s).Between(lo, entry.Before, hi, entry.Before))
}

// Prefix returns the span of the keys that start with p. It panics unless keys
// are strings or byte slices.
func (s *Snapshot[K, V]) Prefix(p K) Span[K, V] { return s.Span().Prefix(p) }

// Leading returns the span of the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (s *Snapshot[K, V]) Leading(k K, fields int) Span[K, V] { return s.Span().Leading(k, fields) }

// LeadingPrefix returns what Leading does, except that the last of the fields,
// a string or byte slice, need only start with that of k.
func (s *Snapshot[K, V]) LeadingPrefix(k K, fields int) Span[K, V] {
	return s.Span().LeadingPrefix(k, fields)
}

// Stats returns the size of the snapshot, in constant time.
func (s *Snapshot[K, V]) Stats() Stats { return Stats(s.view().Stats()) }

// Check verifies every invariant and decodes every entry. Its error wraps
// ErrCorrupt, ErrDecode or ErrClosed.
func (s *Snapshot[K, V]) Check() error { return s.view().Check() }

// Close frees the nodes that only this snapshot kept. Afterwards reads panic
// with ErrClosed. A second Close does nothing.
func (s *Snapshot[K, V]) Close() error { return s.view().Close() }
