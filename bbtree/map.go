package bbtree

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/view"
)

// A Map is an ordered map that goroutines may share. Make one with [New], or
// with [Open] to back it with a file. The package documentation says what
// concurrent calls see.
type Map[K, V any] view.Map[K, V]

// New returns an empty map in memory. It panics on a key type, value type or
// option that can never work, with an error that says why.
func New[K, V any](opts ...Option) *Map[K, V] {
	return (*Map[K, V])(view.New[K, V]("New", true, opts))
}

func (m *Map[K, V]) view() *view.Map[K, V] { return (*view.Map[K, V])(m) }

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.view().Len() }

// Get returns the caller's own copy of the value of k, and whether k is
// present.
func (m *Map[K, V]) Get(k K) (V, bool) { return (*view.Map[K, V])(m).Get(k) }

// Contains reports whether k is present, without decoding its value.
func (m *Map[K, V]) Contains(k K) bool { return m.view().Contains(k) }

// View calls f with the encoded value of k, if k is present, and reports
// whether it is. The bytes are reused when f returns.
func (m *Map[K, V]) View(k K, f func(encoded []byte)) bool { return m.view().View(k, f) }

// GetMany sets values[i] and found[i] as Get(keys[i]) would. On a large map it
// is several times faster, because the lookups overlap. It panics if values or
// found is shorter than keys.
func (m *Map[K, V]) GetMany(keys []K, values []V, found []bool) {
	m.view().GetMany(keys, values, found)
}

// All yields the entries in ascending order of key.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return m.view().Span().All() }

// Backward yields the entries in descending order of key.
func (m *Map[K, V]) Backward() iter.Seq2[K, V] { return m.view().Span().Backward() }

// Keys yields the keys in ascending order.
func (m *Map[K, V]) Keys() iter.Seq[K] { return m.view().Span().Keys() }

// Values yields the values in ascending order of key.
func (m *Map[K, V]) Values() iter.Seq[V] { return m.view().Span().Values() }

// Min returns the entry with the least key, or false if there is none.
func (m *Map[K, V]) Min() (K, V, bool) { return (*view.Map[K, V])(m).End(false) }

// Max returns the entry with the greatest key, or false if there is none.
func (m *Map[K, V]) Max() (K, V, bool) { return (*view.Map[K, V])(m).End(true) }

// Cursor returns a cursor over the entries. It is invalid until it is
// positioned.
func (m *Map[K, V]) Cursor() *Cursor[K, V] { return (*Cursor[K, V])(m.view().Span().Cursor()) }

// Span returns the span of all keys.
func (m *Map[K, V]) Span() Span[K, V] { return Span[K, V](m.view().Span()) }

// From returns the span of the keys at or above k.
func (m *Map[K, V]) From(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Before, k, entry.End))
}

// Above returns the span of the keys above k.
func (m *Map[K, V]) Above(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(m).Between(k, entry.After, k, entry.End))
}

// To returns the span of the keys at or below k.
func (m *Map[K, V]) To(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Start, k, entry.After))
}

// Below returns the span of the keys below k.
func (m *Map[K, V]) Below(k K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Start, k, entry.Before))
}

// Range returns the span of the keys with lo <= key < hi.
func (m *Map[K, V]) Range(lo, hi K) Span[K, V] {
	return Span[K, V]((*view.Map[K, V])(m).Between(lo, entry.Before, hi, entry.Before))
}

// Prefix returns the span of the keys that start with p. It panics unless keys
// are strings or byte slices.
func (m *Map[K, V]) Prefix(p K) Span[K, V] { return m.Span().Prefix(p) }

// Leading returns the span of the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (m *Map[K, V]) Leading(k K, fields int) Span[K, V] { return m.Span().Leading(k, fields) }

// LeadingPrefix returns what Leading does, except that the last of the fields,
// a string or byte slice, need only start with that of k.
func (m *Map[K, V]) LeadingPrefix(k K, fields int) Span[K, V] {
	return m.Span().LeadingPrefix(k, fields)
}

// Stats returns the size of the map, in constant time.
func (m *Map[K, V]) Stats() Stats { return Stats(m.view().Stats()) }

// Check verifies every invariant and decodes every entry. Its error wraps
// ErrCorrupt, ErrDecode or ErrClosed.
func (m *Map[K, V]) Check() error { return m.view().Check() }

// Close releases the map's memory, or saves and closes its file, and closes its
// snapshots. Afterwards writes return ErrClosed and reads panic with it. Close
// may race other calls, and a second Close returns what the first did.
//
// Closing one of a store's maps closes only that handle.
func (m *Map[K, V]) Close() error { return m.view().Close() }
