package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/view"
)

// Union yields the keys that are in s or in other, in ascending order.
func (s *Set[K]) Union(other *Set[K]) iter.Seq[K] {
	return view.Combine(s.view(), other.view(), tree.Union)
}

// Intersection yields the keys that are in both sets, in ascending order. Its
// cost follows the smaller set.
func (s *Set[K]) Intersection(other *Set[K]) iter.Seq[K] {
	return view.Combine(s.view(), other.view(), tree.Intersection)
}

// Difference yields the keys of s that are not in other, in ascending order. Its
// cost follows s, however large other is.
func (s *Set[K]) Difference(other *Set[K]) iter.Seq[K] {
	return view.Combine(s.view(), other.view(), tree.Difference)
}

// SymmetricDifference yields the keys that are in just one of the sets, in
// ascending order.
func (s *Set[K]) SymmetricDifference(other *Set[K]) iter.Seq[K] {
	return view.Combine(s.view(), other.view(), tree.SymmetricDifference)
}

// IsSubset reports whether other has every key of s.
func (s *Set[K]) IsSubset(other *Set[K]) bool { return view.IsSubset(s.view(), other.view()) }

// IsSuperset reports whether s has every key of other.
func (s *Set[K]) IsSuperset(other *Set[K]) bool { return view.IsSuperset(s.view(), other.view()) }

// IsDisjoint reports whether no key is in both sets.
func (s *Set[K]) IsDisjoint(other *Set[K]) bool { return view.IsDisjoint(s.view(), other.view()) }

// Equal reports whether the sets have the same keys.
func (s *Set[K]) Equal(other *Set[K]) bool { return view.Equal(s.view(), other.view()) }
