package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/view"
)

func (m *Map[K, V]) writable() *view.Map[K, V] { return m.view().Unsync() }

// Set stores v under k.
func (m *Map[K, V]) Set(k K, v V) { _ = (*view.Map[K, V])(m).Set(k, v, view.Panics) }

// Swap stores v under k, and returns the value that it replaced.
func (m *Map[K, V]) Swap(k K, v V) (old V, existed bool) {
	old, existed, err := m.writable().Swap(k, v)
	view.Must(err)
	return old, existed
}

// GetOrSet returns the value of k, after storing v if k was absent.
func (m *Map[K, V]) GetOrSet(k K, v V) (actual V, existed bool) {
	actual, existed, err := m.writable().GetOrSet(k, v)
	view.Must(err)
	return actual, existed
}

// Update calls f with the value of k, does what f asks, and returns the
// outcome. f may use the map, but must not write k.
func (m *Map[K, V]) Update(k K, f func(old V, exists bool) (V, bbtree.Op)) (now V, present bool) {
	now, present, err := m.writable().Update(k, f)
	view.Must(err)
	return now, present
}

// Delete removes k.
func (m *Map[K, V]) Delete(k K) (existed bool) {
	existed, _ = (*view.Map[K, V])(m).Delete(k, view.Panics)
	return existed
}

// Take removes k, and returns its value.
func (m *Map[K, V]) Take(k K) (v V, existed bool) {
	v, existed, err := m.writable().Take(k)
	view.Must(err)
	return v, existed
}

// PopMin removes and returns the entry with the least key.
func (m *Map[K, V]) PopMin() (k K, v V, ok bool) {
	k, v, ok, _ = (*view.Map[K, V])(m).Pop(false, view.Panics)
	return k, v, ok
}

// PopMax removes and returns the entry with the greatest key.
func (m *Map[K, V]) PopMax() (k K, v V, ok bool) {
	k, v, ok, _ = (*view.Map[K, V])(m).Pop(true, view.Panics)
	return k, v, ok
}

// Clear removes every entry at once.
func (m *Map[K, V]) Clear() { view.Must(m.writable().Clear()) }

// SetMany stores values[i] under keys[i], in order, and returns how many it
// stored. On a large map it is faster than calling Set, because the descents
// overlap. It may stop part way.
func (m *Map[K, V]) SetMany(keys []K, values []V) (applied int) {
	applied, err := m.writable().SetMany(keys, values)
	view.Must(err)
	return applied
}

// Insert stores every pair of seq, as maps.Insert does. Ascending keys are
// appended without a search, and fill their nodes. It may stop part way.
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) { view.Must(m.writable().Insert(seq)) }

// DeleteRange removes the entries of s. It rewrites the nodes at the span's two
// ends, and drops those between whole. In the shared arena, a goroutine frees them
// if they are many, and Stats, Snapshot and Close wait for it. For less than 16 MB it
// starts when the map next grows, or at the next garbage collection. It panics if s
// is a span of another map.
func (m *Map[K, V]) DeleteRange(s bbtree.Span[K, V]) (removed int) {
	removed, err := m.writable().CutOut(view.Span[K, V](s))
	view.Must(err)
	return removed
}

// DeleteFunc removes the entries for which f returns true. It may stop part
// way.
func (m *Map[K, V]) DeleteFunc(f func(K, V) bool) (removed int) { return m.view().Sift(f) }
