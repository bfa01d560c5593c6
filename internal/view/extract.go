package view

import (
	"iter"
	"runtime"

	"github.com/offheap-go/bbtree/internal/tree"
)

// Extract removes and yields the span's entries that f picks, from a map with
// one writer. Each is gone before it is yielded.
func (m *Map[K, V]) Extract(s Span[K, V], f func(K, V) bool) iter.Seq2[K, V] {
	m.mustOwn(s)
	return func(yield func(K, V) bool) { m.sift(s, f, yield) }
}

// Sift is DeleteFunc for a map with one writer.
func (m *Map[K, V]) Sift(f func(K, V) bool) (removed int) { return m.sift(m.Span(), f, nil) }

// sift is Extract, with a yield that may be nil.
func (m *Map[K, V]) sift(s Span[K, V], f, yield func(K, V) bool) (removed int) {
	defer runtime.KeepAlive(m)
	var sieve tree.Sieve
	for l := s.loop(false, keyPart|valuePart); l != nil; {
		keys, values, guard, used := l.keys, l.values[:len(l.keys)], &l.tree.Guard, 0
		for used < len(keys) && (used == 0 || guard.Holds()) {
			k, v, i := keys[used], values[used], l.at+used
			if used++; !f(k, v) {
				continue
			}
			if guard.Holds() {
				Must(sieve.Remove(&l.tree, i))
			} else if !m.takeEncoded(l.batch.Key(i), &v) { // f has written the map
				continue
			}
			if removed++; yield != nil && !yield(k, v) {
				l.release()
				sieve.Finish(m.engine())
				return removed
			}
		}
		l.guard = *guard
		l = l.next(used)
	}
	sieve.Finish(m.engine())
	return removed
}

// takeEncoded removes a key, if it is present, and sets v to its value.
func (m *Map[K, V]) takeEncoded(key []byte, v *V) (existed bool) {
	var b buffer
	defer b.release()
	if *v, existed = m.value(key, &b); existed {
		_, err := m.engine().Apply(&tree.Change{Key: key, Remove: true})
		Must(err)
	}
	return existed
}
