package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/view"
)

// SplitOff moves the entries at or above k to a new map, which has the codecs,
// arena and limit of m. If it panics, m is unchanged.
//
// It takes logarithmic time, unless m has an open snapshot: then the nodes that
// move are copied. Each half counts its nodes once afterwards, at its first
// Stats or Snapshot, or at the first write that must respect its limit.
func (m *Map[K, V]) SplitOff(k K) *Map[K, V] {
	rest, err := m.writable().SplitOff(k)
	view.Must(err)
	return (*Map[K, V])(rest)
}

// Append moves every entry of other into m, and leaves other empty. Where both
// have a key, other's value wins. If it panics, other keeps every entry; at a
// limit, m too is unchanged. Appending a map to itself does nothing.
//
// It takes logarithmic time if other's keys all lie above m's or all below, and
// other has m's arena and codecs and no open snapshot. Otherwise it copies, and
// the limit must leave room for the copies beside the originals.
func (m *Map[K, V]) Append(other *Map[K, V]) { view.Must(m.writable().Append(other.view())) }

// Clone returns a map with the entries, codecs, arena and limit of m. It copies
// nodes whole, and counts as a read. For a copy that will only be read, Snapshot
// takes constant time.
func (m *Map[K, V]) Clone() *Map[K, V] {
	clone, err := m.view().Clone()
	view.Must(err)
	return (*Map[K, V])(clone)
}

// Extract yields, in ascending order, the entries of s for which f returns true,
// and removes each just before it is yielded. Entries that the loop does not
// reach stay. It panics if s is a span of another map.
func (m *Map[K, V]) Extract(s bbtree.Span[K, V], f func(K, V) bool) iter.Seq2[K, V] {
	return m.view().Extract(view.Span[K, V](s), f)
}
