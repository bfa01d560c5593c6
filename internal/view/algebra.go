package view

import (
	"errors"
	"iter"
	"runtime"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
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
	before := t.LenUnshared()
	Must(s.Set(k, struct{}{}))
	return t.LenUnshared() > before
}

// Combine yields the keys of two sets that are selected, in the first's order.
func Combine[K any](first, second *Set[K], selection tree.Selection) iter.Seq[K] {
	return func(yield func(K) bool) {
		second, done := inOrderOf(first, second)
		defer done()
		c := combination[K]{first, second, selection, tree.NewMerger(), first.newLoop(keyPart)}
		c.each(yield)
		c.merger.Release()
		c.decoder.release()
	}
}

// A combination is a loop over a merge of two sets with one codec.
type combination[K any] struct {
	first, second *Set[K]
	selection     tree.Selection
	merger        *tree.Merger
	decoder       *loop[K, struct{}] // of the merger's batches
}

func (c *combination[K]) each(yield func(K) bool) {
	m := c.merger
	c.startAt(entry.Gap{Side: entry.Start})
	for most := firstMerge; m.Fill(most); most = min(4*most, longestBatch) {
		used, more := c.yieldBatch(yield)
		if !more {
			return
		}
		if !c.holds() {
			c.startAt(entry.Gap{Key: m.Key(used - 1), Side: entry.After})
			most = 1
		}
	}
}

// firstMerge is how many keys of each set are read for a loop that may not go far.
const firstMerge = 32

func (c *combination[K]) startAt(from entry.Gap) {
	c.merger.Start(c.first.engine(), c.second.engine(), c.selection, from, true)
}

func (c *combination[K]) holds() bool { return c.merger.Holds(c.first.engine(), c.second.engine()) }

// yieldBatch stops early if the loop's body writes to either set.
func (c *combination[K]) yieldBatch(yield func(K) bool) (used int, more bool) {
	l := c.decoder
	l.batch = &c.merger.Batch
	for used < l.batch.Len {
		l.at = used
		for _, k := range l.decodeRun().keys {
			if !yield(k) {
				return used, false
			}
			if used++; !c.holds() {
				return used, true
			}
		}
	}
	return used, true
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
	recoded := new(Set[K]).attach(t, codecs, ownerOf(t, nil))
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
