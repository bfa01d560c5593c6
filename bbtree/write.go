package bbtree

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/view"
)

// An Op is what the function given to Update asks for: [Leave], [Put] or [Remove].
type Op = view.Op

// The operations.
const (
	Leave  Op = view.Leave  // change nothing
	Put    Op = view.Put    // store the returned value
	Remove Op = view.Remove // delete the key
)

// Set stores v under k.
func (m *Map[K, V]) Set(k K, v V) error { return (*view.Map[K, V])(m).Set(k, v, view.Returns) }

// Swap stores v under k, and returns the value that it replaced.
func (m *Map[K, V]) Swap(k K, v V) (old V, existed bool, err error) { return m.view().Swap(k, v) }

// GetOrSet returns the value of k, after storing v if k was absent.
func (m *Map[K, V]) GetOrSet(k K, v V) (actual V, existed bool, err error) {
	return m.view().GetOrSet(k, v)
}

// Update calls f with the value of k, does what f asks, and returns the
// outcome. f may use the map, but must not write k. No lock is held during f,
// which runs again if the value has changed meanwhile.
func (m *Map[K, V]) Update(k K, f func(old V, exists bool) (V, Op)) (now V, present bool, err error) {
	return m.view().Update(k, f)
}

// Delete removes k.
func (m *Map[K, V]) Delete(k K) (existed bool, err error) { return m.view().Delete(k, view.Returns) }

// Take removes k, and returns its value.
func (m *Map[K, V]) Take(k K) (v V, existed bool, err error) { return m.view().Take(k) }

// PopMin removes and returns the entry with the least key.
func (m *Map[K, V]) PopMin() (k K, v V, ok bool, err error) { return m.view().Pop(false, view.Returns) }

// PopMax removes and returns the entry with the greatest key.
func (m *Map[K, V]) PopMax() (k K, v V, ok bool, err error) { return m.view().Pop(true, view.Returns) }

// Clear removes every entry at once.
func (m *Map[K, V]) Clear() error { return m.view().Clear() }

// SetMany stores values[i] under keys[i], in order, and returns how many it
// stored. On a large map it is faster than calling Set, because the descents
// overlap. It may stop part way.
func (m *Map[K, V]) SetMany(keys []K, values []V) (applied int, err error) {
	return m.view().SetMany(keys, values)
}

// Insert stores every pair of seq, as maps.Insert does. Ascending keys are
// appended without a search, and fill their nodes. It may stop part way.
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) error { return m.view().Insert(seq) }

// DeleteRange removes the entries of s. It may stop part way, and panics if s
// is a span of another map.
func (m *Map[K, V]) DeleteRange(s Span[K, V]) (removed int, err error) {
	return m.view().DeleteRange(view.Span[K, V](s))
}

// DeleteFunc removes the entries for which f returns true. It may stop part
// way. An entry that changes between the call and its removal is shown to f
// again.
func (m *Map[K, V]) DeleteFunc(f func(K, V) bool) (removed int, err error) {
	return m.view().DeleteFunc(f)
}
