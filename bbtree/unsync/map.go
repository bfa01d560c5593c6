// Package unsync has ordered maps and sets for one goroutine. They run on the
// same off-heap tree as bbtree.Map, without its latches, and can also find an
// entry by its index.
//
// Any number of goroutines may read at once while none writes. Writes have the
// names of bbtree.Map's, and panic with the error that those would return; the
// map is then whole, and the panic may be recovered. Any method may be called
// from inside a loop, which then goes on from the current successor of its key.
package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/view"
)

// A Map is an ordered map in memory, of at most 4,294,967,295 entries. The zero
// Map is empty and ready to use. A Map must not be copied.
type Map[K, V any] view.Map[K, V]

// New returns an empty map. It panics on a key type, value type or option that
// can never work, with an error that says why.
func New[K, V any](opts ...bbtree.Option) *Map[K, V] {
	return (*Map[K, V])(view.New[K, V]("unsync.New", false, opts))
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
func (m *Map[K, V]) Cursor() *bbtree.Cursor[K, V] {
	return (*bbtree.Cursor[K, V])(m.view().Span().Cursor())
}

// Span returns the span of all keys.
func (m *Map[K, V]) Span() bbtree.Span[K, V] { return bbtree.Span[K, V](m.view().Span()) }

// From returns the span of the keys at or above k.
func (m *Map[K, V]) From(k K) bbtree.Span[K, V] {
	return bbtree.Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Before, k, entry.End))
}

// Above returns the span of the keys above k.
func (m *Map[K, V]) Above(k K) bbtree.Span[K, V] {
	return bbtree.Span[K, V]((*view.Map[K, V])(m).Between(k, entry.After, k, entry.End))
}

// To returns the span of the keys at or below k.
func (m *Map[K, V]) To(k K) bbtree.Span[K, V] {
	return bbtree.Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Start, k, entry.After))
}

// Below returns the span of the keys below k.
func (m *Map[K, V]) Below(k K) bbtree.Span[K, V] {
	return bbtree.Span[K, V]((*view.Map[K, V])(m).Between(k, entry.Start, k, entry.Before))
}

// Range returns the span of the keys with lo <= key < hi.
func (m *Map[K, V]) Range(lo, hi K) bbtree.Span[K, V] {
	return bbtree.Span[K, V]((*view.Map[K, V])(m).Between(lo, entry.Before, hi, entry.Before))
}

// Prefix returns the span of the keys that start with p. It panics unless keys
// are strings or byte slices.
func (m *Map[K, V]) Prefix(p K) bbtree.Span[K, V] { return m.Span().Prefix(p) }

// Leading returns the span of the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (m *Map[K, V]) Leading(k K, fields int) bbtree.Span[K, V] { return m.Span().Leading(k, fields) }

// LeadingPrefix returns what Leading does, except that the last of the fields,
// a string or byte slice, need only start with that of k.
func (m *Map[K, V]) LeadingPrefix(k K, fields int) bbtree.Span[K, V] {
	return m.Span().LeadingPrefix(k, fields)
}

// Stats returns the size of the map, in constant time, except that the first
// call after [Map.SplitOff] counts the nodes.
func (m *Map[K, V]) Stats() bbtree.Stats { return bbtree.Stats(m.view().Stats()) }

// Check verifies every invariant and decodes every entry. Its error wraps
// ErrCorrupt, ErrDecode or ErrClosed.
func (m *Map[K, V]) Check() error { return m.view().Check() }

// At returns the entry that has i keys below it, in logarithmic time, or false
// if i is out of range.
func (m *Map[K, V]) At(i int) (K, V, bool) { return m.view().At(i) }

// Rank returns how many keys are below k, and whether k is present, in
// logarithmic time.
func (m *Map[K, V]) Rank(k K) (index int, found bool) { return m.view().Rank(k) }

// Snapshot returns the map's present entries, in constant time. Taking it
// counts as a write; once taken, other goroutines may read it while the map is
// written.
func (m *Map[K, V]) Snapshot() *bbtree.Snapshot[K, V] {
	return (*bbtree.Snapshot[K, V])((*view.Map[K, V])(m).Snapshot(view.Panics))
}

// Close releases the map's memory and closes its snapshots. Afterwards reads
// and writes panic with ErrClosed. A second Close does nothing, and a map that
// is forgotten is closed after it is collected.
func (m *Map[K, V]) Close() error { return m.view().Close() }
