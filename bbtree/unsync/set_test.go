package unsync_test

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
	"github.com/offheap-go/bbtree/codec"
)

func setOf[K any](t *testing.T, keys []K, opts ...bbtree.Option) *unsync.Set[K] {
	s := unsync.NewSet[K](opts...)
	t.Cleanup(func() { s.Close() })
	s.AddMany(keys)
	return s
}

func expectKeys[K comparable](t *testing.T, seq iter.Seq[K], want ...K) {
	t.Helper()
	if got := slices.Collect(seq); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSetReads(t *testing.T) {
	s := setOf(t, []int{30, 10, 20, 20})
	just := func(k int, ok bool) iter.Seq[int] {
		return func(yield func(int) bool) { _ = ok && yield(k) }
	}
	expectKeys(t, just(s.Min()), 10)
	expectKeys(t, just(s.Max()), 30)
	expectKeys(t, just(s.To(25).Max()), 20)
	expectKeys(t, just(s.From(25).Min()), 30)
	expectKeys(t, just(s.At(1)), 20)
	expectKeys(t, just(s.At(3)))
	expectKeys(t, just(s.Rank(30)), 2)
	expectKeys(t, s.Range(10, 30).All(), 10, 20)
	expectKeys(t, s.Above(10).Below(30).All(), 20)
	expectKeys(t, s.Below(30).Backward(), 20, 10)
	expectKeys(t, s.Backward(), 30, 20, 10)
	expectKeys(t, unsync.SetSpan[int]{}.All())
	if s.Len() != 3 || s.Above(10).Count() != 2 || !s.Contains(10) || s.Contains(11) {
		t.Errorf("the set has %v", slices.Collect(s.All()))
	}
}

func TestSetWrites(t *testing.T) {
	var s unsync.Set[int]
	defer s.Close()
	s.Insert(slices.Values([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}))
	before, clone := s.Snapshot(), s.Clone()
	least, _ := s.PopMin()
	greatest, _ := s.PopMax()
	if least != 0 || greatest != 9 || !s.Delete(1) || s.Delete(99) || s.DeleteFunc(func(k int) bool { return k == 5 }) != 1 {
		t.Errorf("it popped %d and %d, and has %v", least, greatest, slices.Collect(s.All()))
	}
	expectKeys(t, s.Extract(s.From(3), func(k int) bool { return k%4 == 0 }), 4, 8)
	rest := s.SplitOff(6)
	expectKeys(t, s.All(), 2, 3)
	rest.Append(&s)
	expectKeys(t, rest.All(), 2, 3, 6, 7)
	expectKeys(t, before.Keys(), slices.Collect(clone.All())...)
}

func TestSetSpansAndCursorsOfText(t *testing.T) {
	s := setOf(t, []string{"a", "ab", "abc", "b"})
	expectKeys(t, s.Prefix("ab").All(), "ab", "abc")
	c := s.Cursor()
	var walk []string
	for _, move := range []func() bool{
		c.First, c.Next, c.Last, c.Prev, c.Valid,
		func() bool { return c.Seek("aa") }, func() bool { return c.SeekFloor("aa") }, c.Prev,
	} {
		if move() && c.Key() == string(c.Raw()) {
			walk = append(walk, c.Key())
		}
	}
	for key := range s.From("b").Raw() {
		walk = append(walk, string(key))
	}
	expectKeys(t, slices.Values(walk), "a", "ab", "b", "abc", "abc", "ab", "a", "b")

	type edge struct{ From, To string }
	edges := setOf(t, []edge{{"a", "xy"}, {"a", "z"}, {"ab", "x"}})
	expectKeys(t, edges.Leading(edge{From: "a"}, 1).All(), edge{"a", "xy"}, edge{"a", "z"})
	expectKeys(t, edges.LeadingPrefix(edge{"a", "x"}, 2).All(), edge{"a", "xy"})
}

func TestAlgebraAcrossCodecs(t *testing.T) {
	up, down := setOf(t, []int{1, 2, 3}), setOf(t, []int{2, 3, 4}, multipliedBy(t, -1))
	expectKeys(t, up.Union(down), 1, 2, 3, 4)
	expectKeys(t, down.Union(up), 4, 3, 2, 1)
	expectKeys(t, down.Intersection(up), 3, 2)
	expectKeys(t, up.SymmetricDifference(down), 1, 4)
	if !down.Equal(setOf(t, []int{4, 2, 3})) || !up.IsSuperset(setOf(t, []int{1, 3}, multipliedBy(t, -1))) || up.IsDisjoint(down) {
		t.Error("sets in different orders do not compare by their keys")
	}
}

func TestAlgebraWithZeroSetsAndItself(t *testing.T) {
	var zero, filled unsync.Set[int]
	s := setOf(t, []int{1, 3})
	expectKeys(t, zero.Union(s), 1, 3)
	expectKeys(t, zero.Union(&zero))
	expectKeys(t, s.Intersection(s), 1, 3)
	expectKeys(t, s.Difference(s))
	for k := range s.Union(s) {
		if k != 1 {
			t.Errorf("the loop went on to %d", k)
		}
		break
	}
	var seen []int
	for k := range s.Union(&filled) {
		seen = append(seen, k)
		filled.Add(2)
	}
	expectKeys(t, slices.Values(seen), 1, 2, 3)

	filled.Close()
	if err := causeOf(func() { zero.IsDisjoint(&filled) }); !errors.Is(err, bbtree.ErrClosed) {
		t.Errorf("against a closed set: %v", err)
	}
}

func TestSmallSetAgainstLarge(t *testing.T) {
	var large unsync.Set[int]
	defer large.Close()
	for i := range 400_000 { // enough for lookups in lanes
		large.Add(2 * i)
	}
	var keys, even, odd []int
	for k := 0; k < 800_000; k += 7001 {
		if keys = append(keys, k); k%2 == 0 {
			even = append(even, k)
		} else {
			odd = append(odd, k)
		}
	}
	small := setOf(t, keys)
	expectKeys(t, small.Intersection(&large), even...)
	expectKeys(t, large.Intersection(small), even...)
	expectKeys(t, small.Difference(&large), odd...)
}

func TestSetOfWordsTakesAtMost16BytesEach(t *testing.T) {
	var s unsync.Set[uint64]
	defer s.Close()
	for random := rand.New(rand.NewPCG(3, 4)); s.Len() < 200_000; {
		s.Add(random.Uint64())
	}
	if stats := s.Stats(); stats.UsedBytes > 16*stats.Entries {
		t.Errorf("%d keys take %d bytes", stats.Entries, stats.UsedBytes)
	}
}

func TestSetRefusesMisuse(t *testing.T) {
	s, other := setOf(t, []int{1}), setOf(t, []int{1})
	for want, f := range map[string]func(){
		"a set has no values": func() { unsync.NewSet[int](bbtree.WithValues(codec.JSON[struct{}]())) },
		"ContainsMany":        func() { s.ContainsMany([]int{1, 2}, make([]bool, 1)) },
		"another map":         func() { s.Extract(other.Span(), func(int) bool { return true }) },
	} {
		if err := causeOf(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
