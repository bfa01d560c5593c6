package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/view"
)

func (s *Set[K]) asMap() *Map[K, struct{}] { return (*Map[K, struct{}])(s) }

// Add adds k, and reports whether it was absent.
func (s *Set[K]) Add(k K) (added bool) { return view.Add((*view.Map[K, struct{}])(s), k) }

// AddMany adds the keys in order, and returns how many were absent. On a large
// set it is faster than calling Add, because the descents overlap. It may stop
// part way.
func (s *Set[K]) AddMany(keys []K) (added int) {
	before := s.Len()
	s.asMap().SetMany(keys, make([]struct{}, len(keys)))
	return s.Len() - before
}

// Insert adds every key of seq. Ascending keys, such as those of [Set.Union], are
// appended without a search, and fill their nodes. It may stop part way.
func (s *Set[K]) Insert(seq iter.Seq[K]) {
	s.asMap().Insert(func(yield func(K, struct{}) bool) {
		seq(func(k K) bool { return yield(k, struct{}{}) })
	})
}

// Delete removes k.
func (s *Set[K]) Delete(k K) (existed bool) { return s.asMap().Delete(k) }

// PopMin removes and returns the least key.
func (s *Set[K]) PopMin() (K, bool) { return keyOf(s.asMap().PopMin()) }

// PopMax removes and returns the greatest key.
func (s *Set[K]) PopMax() (K, bool) { return keyOf(s.asMap().PopMax()) }

// Clear removes every key at once.
func (s *Set[K]) Clear() { s.asMap().Clear() }

// DeleteRange removes the keys of span, as [Map.DeleteRange] does.
func (s *Set[K]) DeleteRange(span SetSpan[K]) (removed int) {
	return s.asMap().DeleteRange(bbtree.Span[K, struct{}](span))
}

// DeleteFunc removes the keys for which f returns true. It may stop part way.
func (s *Set[K]) DeleteFunc(f func(K) bool) (removed int) {
	return s.asMap().DeleteFunc(func(k K, _ struct{}) bool { return f(k) })
}

// Extract removes and yields the keys of span for which f returns true, as
// [Map.Extract] does.
func (s *Set[K]) Extract(span SetSpan[K], f func(K) bool) iter.Seq[K] {
	return keysOf(s.view().Extract(span.view(), func(k K, _ struct{}) bool { return f(k) }))
}

// SplitOff moves the keys at or above k to a new set, as [Map.SplitOff] does.
func (s *Set[K]) SplitOff(k K) *Set[K] { return (*Set[K])(s.asMap().SplitOff(k)) }

// Append moves every key of other into s, as [Map.Append] does.
func (s *Set[K]) Append(other *Set[K]) { s.asMap().Append(other.asMap()) }
