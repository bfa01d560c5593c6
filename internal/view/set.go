package view

import (
	"errors"
	"runtime"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/tree"
)

// A Set is a map with one writer, whose values take no bytes.
type Set[K any] = Map[K, struct{}]

// NewSet returns an empty set, or panics.
func NewSet[K any, Option ~func(*Settings)](caller string, options []Option) *Set[K] {
	settings, err := Configure(caller, MemoryMap, options)
	if err == nil && settings.Values != nil {
		settings.Refuse("WithValues", errors.New("a set has no values"))
		err = settings.err
	}
	Must(err)
	s := new(Set[K])
	s.init(&settings, false)
	return s
}

// Add adds k, and reports whether it was absent.
func Add[K any](s *Set[K], k K) bool {
	t := s.Unsync().tree.Load()
	if s.lends {
		if found, done := t.PutBytes(s.codecs.Keys.lend(&k), nil); done {
			runtime.KeepAlive(s)
			return !found
		}
	}
	if !s.direct {
		existed, _ := s.write(&k, new(struct{}), Panics, nil)
		return !existed
	}
	before := t.LenUnshared()
	Must(s.Set(k, struct{}{}, Returns))
	return t.LenUnshared() > before
}

// inOrderOf returns the keys of other in a set that encodes as s does.
func inOrderOf[K any](s, other *Set[K]) (_ *Set[K], done func()) {
	s.mustBeOpen()
	if other.mustBeOpen(); s.encodesLike(other) {
		return other, func() {}
	}
	codecs := s.coders()
	t, err := tree.New(tree.Config{Arena: arena.Shared(), Layout: codecs.Layout()})
	Must(err)
	recoded := new(Set[K]).attach(t, codecs, ownerOf(t))
	Must(recoded.Insert(other.Span().All()))
	return recoded, func() { Must(recoded.Close()) }
}

// relate applies a test to the trees of two sets, as the first set encodes keys.
func relate[K any](s, other *Set[K], test func(s, other *tree.Tree) bool) bool {
	other, done := inOrderOf(s, other)
	defer done()
	defer runtime.KeepAlive(s)
	defer runtime.KeepAlive(other)
	return test(s.engine(), other.engine())
}

// IsSubset reports whether other has every key of s.
func IsSubset[K any](s, other *Set[K]) bool { return relate(s, other, (*tree.Tree).Within) }

// IsSuperset reports whether s has every key of other.
func IsSuperset[K any](s, other *Set[K]) bool {
	return relate(s, other, func(s, other *tree.Tree) bool { return other.Within(s) })
}

// IsDisjoint reports whether no key is in both sets.
func IsDisjoint[K any](s, other *Set[K]) bool { return relate(s, other, (*tree.Tree).ApartFrom) }

// Equal reports whether the sets have the same keys.
func Equal[K any](s, other *Set[K]) bool {
	return relate(s, other, func(s, other *tree.Tree) bool { return s.Len() == other.Len() && s.Within(other) })
}
