package main

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tidwall/btree"

	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// twins are our set and tidwall's, with the same keys.
type twins[K cmp.Ordered] struct {
	ours   *unsync.Set[K]
	theirs *btree.Set[K]
}

func (c collections[K]) setAlgebra() {
	var opened []*unsync.Set[K]
	defer func() {
		for _, s := range opened {
			must(s.Close())
		}
	}()
	orders := sync.OnceValue(c.orders)
	// setOf returns the sets of a range of the keys as they arrive, in hundredths.
	setOf := func(from, to int) func() []twins[K] {
		return sync.OnceValue(func() (variants []twins[K]) {
			for _, keys := range orders() {
				t := twins[K]{unsync.NewSet[K](), new(btree.Set[K])}
				opened, variants = append(opened, t.ours), append(variants, t)
				for _, k := range keys[c.len()/100*from : c.len()/100*to] {
					t.ours.Add(k)
					t.theirs.Insert(detach(k))
				}
			}
			return variants
		})
	}
	all, left, leftAgain, right, rest := setOf(0, 100), setOf(0, 66), setOf(0, 66), setOf(33, 100), setOf(66, 100)
	// It takes a hundred times as many small sets to outlast the branch predictor.
	few := func() (variants []twins[K]) {
		for i := 0; i == 0 || c.memorable() && i < 100; i++ {
			variants = append(variants, setOf(i, i+1)()...)
		}
		return variants
	}

	if c.wants("sets", "add", "addmany") {
		c.adding(orders())
	}
	if c.wants("sets", "contains", "containsmany") {
		c.containing(all()[0])
	}
	if c.wants("sets", "bytes") {
		cell := c.cell("sets", "bytes", "")
		cell.Unit, cell.Ours = "B", float64(all()[0].ours.Stats().UsedBytes)/float64(all()[0].ours.Len())
		c.record(cell)
	}

	type set = *unsync.Set[K]
	type theirSet = *btree.Set[K]
	merging := func(onlyA, both, onlyB bool) func(a, b theirSet) uint64 {
		return func(a, b theirSet) uint64 { return mergeSets(a, b, onlyA, both, onlyB) }
	}
	noneOf := func(f func(a, b theirSet) uint64) func(a, b theirSet) uint64 {
		return func(a, b theirSet) uint64 { return count(f(a, b) == 0) }
	}
	intersection := func(a, b set) (sum uint64) {
		for k := range a.Intersection(b) {
			sum += mark(k)
		}
		return sum
	}
	for _, o := range []struct {
		op     string
		a, b   func() []twins[K]
		ours   func(a, b set) uint64
		theirs func(a, b theirSet) uint64
	}{
		{"union", left, right, func(a, b set) (sum uint64) {
			for k := range a.Union(b) {
				sum += mark(k)
			}
			return sum
		}, merging(true, true, true)},
		{"difference", left, right, func(a, b set) (sum uint64) {
			for k := range a.Difference(b) {
				sum += mark(k)
			}
			return sum
		}, merging(true, false, false)},
		{"symmetric", left, right, func(a, b set) (sum uint64) {
			for k := range a.SymmetricDifference(b) {
				sum += mark(k)
			}
			return sum
		}, merging(true, false, true)},
		{"intersection", left, right, intersection, merging(false, true, false)},
		{"intersect-small", few, all, intersection, lookUpEach[K]},
		{"subset", left, all, func(a, b set) uint64 { return count(a.IsSubset(b)) }, noneOf(merging(true, false, false))},
		{"disjoint", left, rest, func(a, b set) uint64 { return count(a.IsDisjoint(b)) }, noneOf(merging(false, true, false))},
		{"equal", left, leftAgain, func(a, b set) uint64 { return count(a.Equal(b)) }, noneOf(merging(true, false, true))},
	} {
		if c.wants("sets", o.op) {
			a, b := o.a(), o.b()
			c.versus(o.op, a[0].ours.Len(),
				rotating(len(a), func(i int) uint64 { return o.ours(a[i].ours, b[i%len(b)].ours) }),
				rotating(len(a), func(i int) uint64 { return o.theirs(a[i].theirs, b[i%len(b)].theirs) }))
		}
	}
}

// orders returns the keys as they arrive, in several variants if one is memorable.
func (c collections[K]) orders() (variants [][]K) {
	for len(variants) == 0 || c.memorable() && len(variants)*c.len() < 32*thousand {
		variants = append(variants, c.dealt(len(variants), c.arrival).keys)
	}
	return variants
}

// rotating returns an entrant that takes the variants in turn.
func rotating(variants int, work func(variant int) uint64) entrant {
	turn := 0
	return timed(func() uint64 { turn++; return work(turn % variants) })
}

func (c collections[K]) adding(orders [][]K) {
	s := unsync.NewSet[K]()
	defer s.Close()
	insert := rotating(len(orders), func(i int) uint64 {
		var s btree.Set[K]
		for _, k := range orders[i] {
			s.Insert(k)
		}
		return uint64(s.Len())
	})
	c.versus("add", c.len(), rotating(len(orders), func(i int) uint64 {
		for _, k := range orders[i] {
			s.Add(k)
		}
		return uint64(s.Len())
	}).after(s.Clear), insert)
	c.versus("addmany", c.len(), rotating(len(orders), func(i int) (added uint64) {
		for group := range slices.Chunk(orders[i], groupSize) {
			added += uint64(s.AddMany(group))
		}
		return added
	}).after(s.Clear), insert)
}

func (c collections[K]) containing(t twins[K]) {
	keys, found := c.present(2*c.sampleSize()).keys, make([]bool, groupSize)
	contains := timed(func() (sum uint64) {
		for _, k := range keys {
			sum += count(t.theirs.Contains(k))
		}
		return sum
	})
	c.versus("contains", len(keys), timed(func() (sum uint64) {
		for _, k := range keys {
			sum += count(t.ours.Contains(k))
		}
		return sum
	}), contains)
	c.versus("containsmany", len(keys), timed(func() (sum uint64) {
		for group := range slices.Chunk(keys, groupSize) {
			t.ours.ContainsMany(group, found)
			for _, f := range found[:len(group)] {
				sum += count(f)
			}
		}
		return sum
	}), contains)
}

// mergeSets is the set algebra that a user of tidwall would write. It digests the
// keys that are only in a, in both, or only in b, as asked.
func mergeSets[K cmp.Ordered](a, b *btree.Set[K], onlyA, both, onlyB bool) (sum uint64) {
	copyKeys := isIndirect[K]()
	i, j := a.Iter(), b.Iter()
	inA, inB := i.First(), j.First()
	for inA && (inB || onlyA) || inB && onlyB {
		var k K
		var wanted bool
		switch {
		case inA && inB && i.Key() == j.Key():
			k, wanted = i.Key(), both
			inA, inB = i.Next(), j.Next()
		case !inB || inA && i.Key() < j.Key():
			k, wanted = i.Key(), onlyA
			inA = i.Next()
		default:
			k, wanted = j.Key(), onlyB
			inB = j.Next()
		}
		if wanted {
			sum += mark(copyIf(copyKeys, k))
		}
	}
	return sum
}

func lookUpEach[K cmp.Ordered](few, many *btree.Set[K]) (sum uint64) {
	copyKeys := isIndirect[K]()
	few.Scan(func(k K) bool {
		if many.Contains(k) {
			sum += mark(copyIf(copyKeys, k))
		}
		return true
	})
	return sum
}
