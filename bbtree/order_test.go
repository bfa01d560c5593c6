package bbtree_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/simd"
)

func keyOr[K, V any](none K) func(K, V, bool) K {
	return func(k K, _ V, ok bool) K {
		if !ok {
			return none
		}
		return k
	}
}

func TestOrderedMapBasics(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, string]) {
		for _, k := range []int{30, 10, 20} {
			m.set(k, "first")
		}
		m.set(20, "second")
		key := keyOr[int, string](-1)
		expect(t, "Len", m.Len(), 3)
		expectAll(t, "Min, Max, floor and ceiling",
			[]int{key(m.Min()), key(m.Max()), key(m.To(25).Max()), key(m.From(25).Min())}, 10, 30, 20, 30)
		expectAll(t, "Range", slices.Collect(m.Range(10, 30).Values()), "first", "second")
		expectAll(t, "Backward", keysOf(m.Backward()), 30, 20, 10)
		expect(t, "Delete(99)", m.delete(99), false)
		m.clear()
		expect(t, "Min after Clear", key(m.Min()), -1)
		m.set(5, "again")
		expectAll(t, "Keys", slices.Collect(m.Keys()), 5)
	})
}

func TestEmptyKeysAndValues(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[string, []byte]) {
		entries := map[string][]byte{"a": {}, "b": nil, "": []byte("x"), "\x00": []byte("y")}
		for k, v := range entries {
			m.set(k, v)
		}
		for k, want := range entries {
			if v, found := m.Get(k); !found || string(v) != string(want) {
				t.Errorf("Get(%q) = %q, %v", k, v, found)
			}
		}
		expect(t, "Contains(c)", m.Contains("c"), false)
		expectAll(t, "Keys", slices.Collect(m.Keys()), "", "\x00", "a", "b")
	})
}

func TestExtremeIntegersUnderEveryKernel(t *testing.T) {
	extremes := []uint64{0, 1<<63 - 1, 1 << 63, math.MaxUint64}
	for _, kernels := range simd.Available() {
		restore := simd.Use(kernels)
		eachFace(t, func(t *testing.T, m face[uint64, struct{}]) {
			for others := range uint64(300) {
				for _, k := range extremes {
					expect(t, "Contains before Set", m.Contains(k), false)
					m.set(k, struct{}{})
				}
				for _, k := range extremes {
					expect(t, "Delete", m.delete(k), true)
				}
				m.set((others+1)*0x9e3779b97f4a7c15, struct{}{})
			}
		})
		restore()
	}
}

func TestLongKeys(t *testing.T) {
	const limit = 64 << 10
	eachFace(t, func(t *testing.T, m face[string, int]) {
		var keys []string
		for _, length := range []int{254, 255, 256, 511, 512, 1023, 1024, 1025, limit} {
			keys = append(keys, strings.Repeat("k", length))
		}
		for i := range scaled(1000) {
			keys = append(keys, strings.Repeat("l", limit-2)+string([]byte{byte(i >> 8), byte(i)}))
		}
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(keys)) {
			m.set(keys[i], i)
		}
		tooLong := strings.Repeat("k", limit+1)
		expectError(t, "Set", m.trySet(tooLong, 0), bbtree.ErrTooLarge, "65537", "65536")
		expect(t, "Contains an oversized key", m.Contains(tooLong), false)
		expect(t, "Delete an oversized key", m.delete(tooLong), false)
		expect(t, "keys below an oversized one", m.Below(tooLong).Count(), 9)
		expectAll(t, "Keys", slices.Collect(m.Keys()), keys...)
		for i, k := range keys {
			v, _ := m.Get(k)
			expect(t, "Get", v, i)
		}
	})
}

func TestFloatKeys(t *testing.T) {
	numbers := []float64{math.Inf(-1), -math.MaxFloat64, -1, -math.SmallestNonzeroFloat64, 0, 1, math.Inf(1)}
	nans := []float64{math.NaN(), math.Float64frombits(0xfff8000000000000), math.Float64frombits(0x7ff0000000000abc)}
	eachFace(t, func(t *testing.T, m face[float64, bool]) {
		keys := slices.Concat(numbers, nans, []float64{math.Copysign(0, -1)})
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(keys)) {
			m.set(keys[i], true)
		}
		if got := slices.Collect(m.Keys()); slices.CompareFunc(got, slices.Concat(nans[:1], numbers), cmp.Compare) != 0 {
			t.Errorf("Keys = %v", got)
		}
		expect(t, "Contains(NaN)", m.Contains(nans[1]), true)
		expect(t, "Delete(NaN)", m.delete(nans[2]), true)
		expectAll(t, "Keys", slices.Collect(m.Keys()), numbers...)
	})
}

// expectOrder sets keys in a shuffled order, and wants them back as given.
func expectOrder[K comparable](t *testing.T, keys ...K) {
	eachFace(t, func(t *testing.T, m face[K, struct{}]) {
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(keys)) {
			m.set(keys[i], struct{}{})
		}
		expectAll(t, "Keys", slices.Collect(m.Keys()), keys...)
		expectAll(t, "Range", slices.Collect(m.Range(keys[1], keys[3]).Keys()), keys[1:3]...)
	})
}

func TestDescendingFields(t *testing.T) {
	type named struct {
		Name string `bbtree:"desc"`
		N    int
	}
	var keys []named
	for _, name := range []string{"b", "ab", "a\x00", "a", ""} {
		keys = append(keys, named{name, -1}, named{name, 1})
	}
	expectOrder(t, keys...)

	type score struct {
		N int64 `bbtree:"desc"`
	}
	expectOrder(t, score{math.MaxInt64}, score{0}, score{-1}, score{math.MinInt64})
}

func TestInvertedAndEmptyRanges(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		for _, s := range []bbtree.Span[int, int]{m.Range(700, 300), m.Range(5, 5), m.Range(2000, 3000), {}} {
			expectAll(t, "All", keysOf(s.All()))
			expectAll(t, "Backward", keysOf(s.Backward()))
			expect(t, "Count", s.Count(), 0)
			expect(t, "First", s.Cursor().First(), false)
			expect(t, "DeleteRange", m.deleteRange(s), 0)
		}
		expect(t, "Len", m.Len(), 1000)
		expectAll(t, "All", keysOf(m.Range(10, 13).All()), 10, 11, 12)
		expectAll(t, "Backward", keysOf(m.Range(10, 13).Backward()), 12, 11, 10)
	})
}

func TestResultsAreTheCallersOwn(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[[]byte, []byte]) {
		space := []byte("k0")
		for space[1] = '0'; space[1] <= '9'; space[1]++ {
			m.set(space, space)
		}
		var seen []string
		for k, v := range m.All() {
			seen = append(seen, string(k)+string(v))
			got, _ := m.Get(k)
			least, _, _ := m.Min()
			for _, own := range [][]byte{k, v, got, least} {
				clear(own[:cap(own)])
			}
		}
		expect(t, "entries", strings.Join(seen, ""), "k0k0k1k1k2k2k3k3k4k4k5k5k6k6k7k7k8k8k9k9")

		span := m.From(space[:copy(space, "k5")])
		clear(space)
		expect(t, "Count after the bound's bytes changed", span.Count(), 5)
	})
}
