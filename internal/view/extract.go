package view

import (
	"iter"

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
	var sieve tree.Sieve
	for l := s.loop(false, keyPart|valuePart); l != nil; {
		used := 0
		for used < len(l.keys) && l.guard.Holds() || used == 0 {
			k, v := l.keys[used], l.values[used]
			if used++; !f(k, v) || !l.remove(&sieve, l.at+used-1, &v) {
				continue
			}
			if removed++; yield != nil && !yield(k, v) {
				l.release()
				sieve.Finish(m.engine())
				return removed
			}
		}
		l = l.next(used)
	}
	sieve.Finish(m.engine())
	return removed
}

// remove removes entry i of the batch. If the map has been written since the
// batch was read, the entry may be gone, or else v becomes its present value.
func (l *loop[K, V]) remove(sieve *tree.Sieve, i int, v *V) (removed bool) {
	if l.guard.Holds() {
		Must(sieve.Remove(&l.tree, i))
		l.guard = l.tree.Guard
		return true
	}
	key := l.batch.Key(i)
	if *v, removed = l.m.value(key, nil); removed {
		_, err := l.m.engine().Apply(&tree.Change{Key: key, Remove: true})
		Must(err)
	}
	return removed
}
