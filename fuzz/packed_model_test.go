package fuzz

import (
	"bytes"
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
	"github.com/offheap-go/bbtree/simd"
)

// A packedScript turns fuzz input into choices, and goes on at random when the
// input runs out.
type packedScript struct {
	input []byte
	*rand.Rand
}

func (s *packedScript) choose(n int) int {
	if len(s.input) == 0 {
		return s.IntN(n)
	}
	choice := int(s.input[0]) % n
	s.input = s.input[1:]
	return choice
}

func (s *packedScript) number() uint64 {
	return (uint64(s.choose(256))<<8|uint64(s.choose(256)))<<(s.choose(4)*16) - uint64(s.choose(3))
}

func (s *packedScript) text() string {
	var b strings.Builder
	for range s.choose(7) {
		b.WriteString([]string{"a", "b", "\x00", "\xff", "dir/", strings.Repeat("long", 40)}[s.choose(6)])
	}
	return b.String()
}

type packedKey struct {
	Group uint8 `bbtree:"desc"`
	Name  string
}

type packedValue struct {
	Size  int64
	Owner string
	Flag  bool
}

func FuzzPackedModel(f *testing.F) {
	for seed := range 30 {
		f.Add(uint64(seed), uint16(seed*seed*6), []byte{byte(seed), byte(seed / 6), byte(seed / 18)})
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint16, input []byte) {
		s, n := &packedScript{input, rand.New(rand.NewPCG(seed, 0))}, int(size%6000)
		value := func() packedValue {
			if s.choose(3) > 0 {
				return packedValue{}
			}
			return packedValue{int64(s.number()), s.text(), s.choose(2) == 0}
		}
		kind, kernels := s.choose(6), simd.Available()
		defer simd.Use(kernels[s.choose(len(kernels))])()
		switch kind {
		case 0:
			runPacked(t, s, n, cmp.Compare, s.number, s.number)
		case 1:
			runPacked(t, s, n, cmp.Compare, func() int16 { return int16(s.number()) }, func() int8 { return int8(s.number()) })
		case 2:
			runPacked(t, s, n, cmp.Compare, func() uint32 { return uint32(s.number()) },
				func() [2]int32 { return [2]int32{int32(s.number()), int32(s.choose(9) / 8)} })
		case 3:
			runPacked(t, s, n, cmp.Compare, func() int32 { return int32(s.IntN(2*n+1) - n) }, value)
		case 4:
			runPacked(t, s, n, cmp.Compare, s.text, s.text)
		default:
			runPacked(t, s, n, func(a, b packedKey) int { return cmp.Or(cmp.Compare(b.Group, a.Group), cmp.Compare(a.Name, b.Name)) },
				func() packedKey { return packedKey{uint8(s.choose(4)), s.text()} },
				func() [3]uint16 { return [3]uint16{1: uint16(s.number())} })
		}
	})
}

type packedEntry[K, V comparable] struct {
	key   K
	value V
}

func packedEntries[K, V comparable](all iter.Seq2[K, V]) (entries []packedEntry[K, V]) {
	for k, v := range all {
		entries = append(entries, packedEntry[K, V]{k, v})
	}
	return entries
}

// runPacked packs up to n entries, and reads them beside a sorted slice.
func runPacked[K, V comparable](t *testing.T, s *packedScript, n int, compare func(K, K) int, key func() K, value func() V) {
	type entry = packedEntry[K, V]
	var options []bbtree.Option
	if s.choose(2) == 0 {
		options = append(options, packed.Lazy())
	}
	model := make([]entry, n)
	for i := range model {
		model[i] = entry{key(), value()}
	}
	slices.SortFunc(model, func(a, b entry) int { return compare(a.key, b.key) })
	model = slices.CompactFunc(model, func(a, b entry) bool { return a.key == b.key })

	var file bytes.Buffer
	w, err := packed.NewWriter[K, V](&file)
	for i := 0; i < len(model) && err == nil; i++ {
		err = w.Add(model[i].key, model[i].value)
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	m, err := packed.FromBytes[K, V](file.Bytes(), options...)
	if err != nil || m.Len() != len(model) {
		t.Fatalf("opening %d entries: %v", len(model), err)
	}

	probe := func() (k K, rank int, found bool) {
		if k = key(); len(model) > 0 && s.choose(2) == 0 {
			k = model[s.IntN(len(model))].key
		}
		rank, found = slices.BinarySearchFunc(model, k, func(e entry, k K) int { return compare(e.key, k) })
		return k, rank, found
	}
	past := func(rank int, found bool) int {
		if found {
			return rank + 1
		}
		return rank
	}
	expect := func(what string, i, from, to int, k K, v V, ok bool) {
		t.Helper()
		var want entry
		inside := from <= i && i < to
		if inside {
			want = model[i]
		}
		if ok != inside || (entry{k, v}) != want {
			t.Fatalf("%s gives %v: %v, %v; want %v, %v", what, k, v, ok, want, inside)
		}
	}

	const nowhere = -100 // too far for a cursor to step back from
	for range 12 {
		span, from, to := m.Span(), 0, len(model)
		for range s.choose(4) {
			switch k, rank, found := probe(); s.choose(4) {
			case 0:
				span, from = span.From(k), max(from, rank)
			case 1:
				span, from = span.Above(k), max(from, past(rank, found))
			case 2:
				span, to = span.To(k), min(to, past(rank, found))
			default:
				span, to = span.Below(k), min(to, rank)
			}
		}
		to = max(from, to)
		backward := packedEntries(span.Backward())
		slices.Reverse(backward)
		if want := model[from:to]; span.Count() != len(want) || !slices.Equal(packedEntries(span.All()), want) || !slices.Equal(backward, want) ||
			!slices.EqualFunc(slices.Collect(span.Keys()), want, func(k K, e entry) bool { return k == e.key }) {
			t.Fatalf("the span of entries %d to %d differs", from, to)
		}
		k, v, ok := m.Min()
		expect("the map's Min", 0, 0, len(model), k, v, ok)
		k, v, ok = m.Max()
		expect("the map's Max", len(model)-1, 0, len(model), k, v, ok)
		k, v, ok = span.Min()
		expect("Min", from, from, to, k, v, ok)
		k, v, ok = span.Max()
		expect("Max", to-1, from, to, k, v, ok)

		cursor, at := span.Cursor(), nowhere
		for range 40 {
			k, rank, found := probe()
			switch move := s.choose(8); {
			case move == 0:
				at, ok = max(rank, from), cursor.Seek(k)
			case move == 1:
				at, ok = min(past(rank, found), to)-1, cursor.SeekFloor(k)
			case move < 5:
				at, ok = at+1, cursor.Next()
			default:
				at, ok = at-1, cursor.Prev()
			}
			if expect("a cursor", at, from, to, cursor.Key(), cursor.Value(), ok); !ok {
				at = nowhere
			}

			var want V
			if found {
				want = model[rank].value
			}
			v, got := m.Get(k)
			if index, ranked := m.Rank(k); v != want || got != found || index != rank || ranked != found || m.Contains(k) != found {
				t.Fatalf("%v: Get gives %v, %v and Rank %d, %v; want %v, %v at %d", k, v, got, index, ranked, want, found, rank)
			}
			k, v, ok = m.At(rank)
			expect("At", rank, 0, len(model), k, v, ok)
		}
	}
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
}
