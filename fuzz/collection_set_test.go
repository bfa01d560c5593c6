package fuzz

import (
	"cmp"
	"iter"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// A setRun plays one script on two sets and on their models.
type setRun[K cmp.Ordered] struct {
	*script
	t    *testing.T
	key  func(int) K
	sets [2]*unsync.Set[K]
	want [2][]K
}

const setKeys = 6000

func playSets[K cmp.Ordered](t *testing.T, key func(int) K, choices *script) {
	a := arena.New()
	defer a.Close()
	r := &setRun[K]{script: choices, t: t, key: key}
	r.sets = [2]*unsync.Set[K]{unsync.NewSet[K](bbtree.WithArena(a)), new(unsync.Set[K])}
	for operations := []func(){r.addRun, r.addRun, r.cutOut, r.combine, r.combine, r.copyPart}; len(r.rest) > 0; {
		if r.flip() {
			slices.Reverse(r.sets[:])
			slices.Reverse(r.want[:])
		}
		operations[r.intn(len(operations))]()
		r.relate()
		if err := r.sets[0].Check(); err != nil || !slices.Equal(slices.Collect(r.sets[0].All()), r.want[0]) {
			t.Fatalf("the set is not its model; Check: %v", err)
		}
	}
	for _, s := range r.sets {
		s.Close()
	}
	if used := a.Stats().UsedBytes; used != 0 {
		t.Fatalf("the closed sets hold %d bytes", used)
	}
}

func has[K cmp.Ordered](sorted []K, k K) bool {
	_, found := slices.BinarySearch(sorted, k)
	return found
}

func unionOf[K cmp.Ordered](a, b []K) []K {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

func (r *setRun[K]) addRun() {
	keys, first, stride := make([]K, r.size(12)), r.intn(setKeys), 1+r.size(6)
	for i := range keys {
		keys[i] = r.key((first + i*stride) % setKeys)
	}
	found := make([]bool, len(keys))
	r.sets[0].ContainsMany(keys, found)
	for i, k := range keys {
		if found[i] != has(r.want[0], k) {
			r.t.Fatalf("ContainsMany says %v of %v", found[i], k)
		}
	}
	before := len(r.want[0])
	r.want[0] = unionOf(r.want[0], keys)
	if added := r.sets[0].AddMany(keys); added != len(r.want[0])-before {
		r.t.Fatalf("AddMany = %d, want %d", added, len(r.want[0])-before)
	}
}

func (r *setRun[K]) cutOut() {
	lo, hi := r.key(r.intn(setKeys)), r.key(r.intn(setKeys))
	r.sets[0].DeleteRange(r.sets[0].Range(lo, hi))
	r.want[0] = slices.DeleteFunc(r.want[0], func(k K) bool { return lo <= k && k < hi })
}

// copyPart makes one set a subset of the other, or equal to it.
func (r *setRun[K]) copyPart() {
	stride := 1 + r.size(7)
	r.sets[0].Clear()
	r.want[0] = nil
	for i := 0; i < len(r.want[1]); i += stride {
		r.toggle(0, r.want[1][i])
	}
}

func (r *setRun[K]) toggle(side int, k K) {
	i, had := slices.BinarySearch(r.want[side], k)
	if r.sets[side].Add(k) == had {
		r.t.Fatalf("Add(%v) = %v", k, had)
	}
	if had {
		r.sets[side].Delete(k)
		r.want[side] = slices.Delete(r.want[side], i, i+1)
	} else {
		r.want[side] = slices.Insert(r.want[side], i, k)
	}
}

func (r *setRun[K]) selected(keep func(first, second bool) bool) []K {
	return slices.DeleteFunc(unionOf(r.want[0], r.want[1]), func(k K) bool { return !keep(has(r.want[0], k), has(r.want[1], k)) })
}

// combine writes to the sets from inside the loop, a few times.
func (r *setRun[K]) combine() {
	op := []struct {
		seq  func(*unsync.Set[K]) iter.Seq[K]
		keep func(first, second bool) bool
	}{
		{r.sets[0].Union, func(a, b bool) bool { return a || b }},
		{r.sets[0].Intersection, func(a, b bool) bool { return a && b }},
		{r.sets[0].Difference, func(a, b bool) bool { return a && !b }},
		{r.sets[0].SymmetricDifference, func(a, b bool) bool { return a != b }},
	}[r.intn(4)]
	rest, writes, countdown := r.selected(op.keep), r.intn(4), r.size(8)
	for k := range op.seq(r.sets[1]) {
		if len(rest) == 0 || k != rest[0] {
			r.t.Fatalf("the loop has %v, want the first of %v", k, rest[:min(len(rest), 3)])
		}
		rest = rest[1:]
		if countdown--; countdown < 0 && writes > 0 {
			writes, countdown = writes-1, r.size(4)
			r.toggle(r.intn(2), r.key(r.intn(setKeys)))
			if len(rest) > 0 {
				r.toggle(r.intn(2), rest[0])
			}
			rest = slices.DeleteFunc(r.selected(op.keep), func(other K) bool { return other <= k })
		}
	}
	if len(rest) > 0 {
		r.t.Fatalf("the loop ended before %v", rest[0])
	}
}

func (r *setRun[K]) relate() {
	a, b, shared := r.sets[0], r.sets[1], 0
	for _, k := range r.want[0] {
		if has(r.want[1], k) {
			shared++
		}
	}
	subset, superset := shared == len(r.want[0]), shared == len(r.want[1])
	got := [...]bool{a.IsSubset(b), a.IsSuperset(b), a.IsDisjoint(b), a.Equal(b)}
	if want := [...]bool{subset, superset, shared == 0, subset && superset}; got != want {
		r.t.Fatalf("subset, superset, disjoint, equal = %v, want %v", got, want)
	}
}

func FuzzSets(f *testing.F) {
	for seed := range 8 {
		f.Add(uint8(seed), seededScript(uint64(400+seed), 300))
	}
	f.Fuzz(func(t *testing.T, shape uint8, data []byte) {
		switch choices := (&script{data}); shape % 4 {
		case 0:
			playSets(t, aroundEdges, choices)
		case 1:
			playSets(t, func(n int) int16 { return int16(n * 7) }, choices)
		case 2:
			playSets(t, fewBytes, choices)
		case 3:
			playSets(t, fewBytesAfter("x", 0, 9, 251, 300), choices)
		}
	})
}
