package unsync_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
	"github.com/offheap-go/bbtree/codec"
)

// causeOf returns what f panics with, as an error.
func causeOf(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); err == nil {
				err = fmt.Errorf("%v", cause)
			}
		}
	}()
	f()
	return nil
}

func numbered(t *testing.T, count int, opts ...bbtree.Option) *unsync.Map[int, int] {
	m := unsync.New[int, int](opts...)
	t.Cleanup(func() { m.Close() })
	for i := range count {
		m.Set(i, i)
	}
	return m
}

func mustCheck(t *testing.T, m interface{ Check() error }) {
	t.Helper()
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
}

func longKey(i int) string { return fmt.Sprintf("%s%04d", strings.Repeat("k", 300), i) }

// spilling returns a map whose keys, separators and some values are in chains.
func spilling(a *arena.Arena, from, to, step int) *unsync.Map[string, string] {
	m := unsync.New[string, string](bbtree.WithArena(a))
	for i := from; i < to; i += step {
		m.Set(longKey(i), strings.Repeat("v", i%7*200))
	}
	return m
}

// Each operation meets the arena's limit at one slot after another, until it has
// room enough.
func TestLimitPartWayChangesNothing(t *testing.T) {
	type stringMap = unsync.Map[string, string]
	for _, c := range []struct {
		name           string
		from, to, step int // the other map's keys
		do             func(m, other *stringMap)
	}{
		{"SplitOff", 0, 0, 1, func(m, _ *stringMap) { m.SplitOff(longKey(130)).Close() }},
		{"Clone", 0, 0, 1, func(m, _ *stringMap) { m.Clone().Close() }},
		{"Append apart", 300, 380, 1, (*stringMap).Append},
		{"Append few", 1, 240, 41, (*stringMap).Append},
		{"Append many", 1, 240, 1, (*stringMap).Append},
	} {
		for _, frozen := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/snapshots=%v", c.name, frozen), func(t *testing.T) {
				a := arena.New(arena.Limit(2 << 20))
				defer a.Close()
				m, other := spilling(a, 0, 240, 2), spilling(a, c.from, c.to, c.step)
				if frozen {
					defer m.Snapshot().Close()
					defer other.Snapshot().Close()
				}
				want, wantOther := maps.Collect(m.All()), maps.Collect(other.All())
				var ballast []*unsync.Set[int]
				for causeOf(func() {
					s := unsync.NewSet[int](bbtree.WithArena(a))
					s.Add(0)
					ballast = append(ballast, s)
				}) == nil {
				}
				refusals := 0
				for ; ; refusals++ {
					before := [...]int64{a.Stats().UsedBytes, m.Stats().UsedBytes, other.Stats().UsedBytes}
					err := causeOf(func() { c.do(m, other) })
					mustCheck(t, m)
					mustCheck(t, other)
					if err == nil {
						break
					}
					after := [...]int64{a.Stats().UsedBytes, m.Stats().UsedBytes, other.Stats().UsedBytes}
					if !errors.Is(err, bbtree.ErrFull) || before != after ||
						!maps.Equal(maps.Collect(m.All()), want) || !maps.Equal(maps.Collect(other.All()), wantOther) {
						t.Fatalf("refusal %d: %v; the bytes in use went from %v to %v", refusals, err, before, after)
					}
					for range 1 + refusals/16 {
						ballast[0].Close()
						ballast = ballast[1:]
					}
				}
				if refusals == 0 {
					t.Error("it took no slot")
				}
			})
		}
	}
}

func TestEachHalfKeepsTheLimitExactly(t *testing.T) {
	const limit = 200 << 10
	m := unsync.New[int, string](bbtree.WithLimit(limit))
	defer m.Close()
	for i := range 2000 {
		m.Set(i, strings.Repeat("v", i/1980*4000)) // so that entries are no guide to slots
	}
	for _, half := range []*unsync.Map[int, string]{m.SplitOff(1980), m} {
		err := causeOf(func() {
			for i := 5000; ; i++ {
				half.Set(i, "v")
			}
		})
		if used := half.Stats().UsedBytes; !errors.Is(err, bbtree.ErrFull) || used > limit || used < limit-5<<10 {
			t.Errorf("at %d bytes of %d: %v", used, limit, err)
		}
	}
}

func TestAppendRespectsTheMapsLimit(t *testing.T) {
	m, other := numbered(t, 100, bbtree.WithLimit(16<<10)), numbered(t, 10_000).SplitOff(5000)
	if err := causeOf(func() { m.Append(other) }); !errors.Is(err, bbtree.ErrFull) || m.Len() != 100 || other.Len() != 5000 {
		t.Errorf("%v, leaving %d and %d entries", err, m.Len(), other.Len())
	}
}

func TestCutsAndJoinsKeepTheTreeCompact(t *testing.T) {
	const count = 100_000
	m, random := numbered(t, count), rand.New(rand.NewPCG(1, 2))
	fresh := m.Stats()
	for range 5000 {
		at := random.IntN(count)
		last, middle := m.SplitOff(at+random.IntN(100)), m.SplitOff(at)
		middle.Append(last)
		m.Append(middle)
	}
	mustCheck(t, m)
	if s := m.Stats(); s.Entries != count || s.Height > fresh.Height+1 || s.UsedBytes > 2*fresh.UsedBytes {
		t.Errorf("the map went from %+v to %+v", fresh, s)
	}
}

func TestSmallPieceIsOneLeaf(t *testing.T) {
	m := numbered(t, 10_000)
	for at := 0; at < 9000; at += 7 {
		last, piece := m.SplitOff(at+10), m.SplitOff(at)
		if s := piece.Stats(); s.Entries != 10 || s.Height != 1 {
			t.Fatalf("the piece from %d is %+v", at, s)
		}
		m.Append(piece)
		m.Append(last)
	}
}

func TestDeleteFuncMergesLeaves(t *testing.T) {
	m := numbered(t, 100_000)
	full := m.Stats().UsedBytes
	m.DeleteFunc(func(k, _ int) bool { return k%50 != 0 })
	mustCheck(t, m)
	if used := m.Stats().UsedBytes; m.Len() != 2000 || used > full/10 {
		t.Errorf("%d entries take %d bytes, and all took %d", m.Len(), used, full)
	}
}

func TestDeleteRangeGivesItsSlotsBack(t *testing.T) {
	for _, then := range []func(m *unsync.Map[int, int]){
		func(*unsync.Map[int, int]) {},
		func(m *unsync.Map[int, int]) { m.Snapshot().Close() },
		func(m *unsync.Map[int, int]) { m.Append(m.SplitOff(500)) },
		func(m *unsync.Map[int, int]) { m.Append(numbered(t, 1000)) },
		func(m *unsync.Map[int, int]) {
			other := numbered(t, 300_000).SplitOff(200_000)
			other.DeleteRange(other.Above(200_000))
			m.Append(other)
		},
	} {
		m := numbered(t, 200_000)
		if removed := m.DeleteRange(m.Range(1000, 199_000)); removed != 198_000 {
			t.Fatalf("it removed %d entries", removed)
		}
		then(m)
		mustCheck(t, m)
		clone := m.Clone()
		if used, linked := m.Stats().UsedBytes, clone.Stats().UsedBytes; used != linked {
			t.Errorf("the map has %d bytes, and links %d", used, linked)
		}
		clone.Close()
	}
}

func TestReadersMayCountSlotsTogether(t *testing.T) {
	a := arena.New()
	defer a.Close()
	m := numbered(t, 50_000, bbtree.WithArena(a))
	m.SplitOff(20_000).Close()
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if got, want := m.Stats().UsedBytes, a.Stats().UsedBytes; got != want {
				t.Errorf("the map has %d bytes, and its arena %d", got, want)
			}
		})
	}
	readers.Wait()
}

// multipliedBy orders keys by a multiple of them, under one name whatever it is.
func multipliedBy(t *testing.T, factor int) bbtree.Option {
	c, err := codec.KeyBy("scaled", func(k int) int { return k * factor }, func(k int) int { return k / factor })
	if err != nil {
		t.Fatal(err)
	}
	return bbtree.WithKeys(c)
}

func TestAppendAcrossCodecs(t *testing.T) {
	for _, opts := range [][]bbtree.Option{nil, {multipliedBy(t, 2)}, {bbtree.WithValues(codec.JSON[int]())}} {
		m, other := numbered(t, 500, opts...), unsync.New[int, int](multipliedBy(t, -1))
		for i := 400; i < 900; i++ {
			other.Set(i, -i)
		}
		m.Append(other)
		mustCheck(t, m)
		for i := range 900 {
			if k, v, _ := m.At(i); k != i || (v == -i) != (i >= 400 || i == 0) {
				t.Fatalf("entry %d is %d: %d", i, k, v)
			}
		}
		if m.Len() != 900 || other.Len() != 0 {
			t.Errorf("the maps have %d and %d entries", m.Len(), other.Len())
		}
	}
}

func TestZeroMapsCutAndJoin(t *testing.T) {
	var a, b unsync.Map[string, int]
	a.Append(&b)
	for range b.Extract(b.Span(), func(string, int) bool { return true }) {
		t.Error("an empty map yields an entry")
	}
	clone, rest := b.Clone(), b.SplitOff("")
	clone.Set("c", 1)
	rest.Set("r", 2)
	a.Append(clone)
	a.Append(rest)
	a.Append(&a)
	if got := maps.Collect(a.All()); !maps.Equal(got, map[string]int{"c": 1, "r": 2}) || b.Len() != 0 {
		t.Errorf("the maps are %v and %d entries", got, b.Len())
	}
}

func TestClosedMapsRefuseCutsAndJoins(t *testing.T) {
	closed, open := numbered(t, 100), numbered(t, 100)
	closed.Close()
	all := func(int, int) bool { return true }
	for name, f := range map[string]func(){
		"SplitOff":    func() { closed.SplitOff(1) },
		"Clone":       func() { closed.Clone() },
		"Append to":   func() { closed.Append(open) },
		"Append of":   func() { open.Append(closed) },
		"DeleteRange": func() { closed.DeleteRange(closed.Span()) },
		"DeleteFunc":  func() { closed.DeleteFunc(all) },
		"Extract": func() {
			m := numbered(t, 100)
			for range m.Extract(m.Span(), all) {
				m.Close()
			}
		},
	} {
		if err := causeOf(f); !errors.Is(err, bbtree.ErrClosed) || open.Len() != 100 {
			t.Errorf("%s: %v, and the open map has %d entries", name, err, open.Len())
		}
	}
}

func TestExtractSurvivesAPanic(t *testing.T) {
	m := numbered(t, 1000)
	var taken []int
	err := causeOf(func() {
		for k := range m.Extract(m.From(100), func(k, _ int) bool { return 1/(300-k) >= 0 }) {
			taken = append(taken, k)
		}
	})
	mustCheck(t, m)
	if err == nil || len(taken) != 200 || m.Len() != 800 || slices.ContainsFunc(taken, m.Contains) {
		t.Errorf("%v, after %d were taken, leaving %d", err, len(taken), m.Len())
	}
}

func TestThinningByRangesKeepsTheTreeCompact(t *testing.T) {
	const count = 100_000
	for _, stride := range []int{54, 55, 108, 150} {
		for _, order := range []func([]int){slices.Sort[[]int], slices.Reverse[[]int], func(starts []int) {
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(starts), reflect.Swapper(starts))
		}} {
			var starts []int
			for at := 0; at < count; at += stride {
				starts = append(starts, at)
			}
			order(starts)
			m := numbered(t, count)
			for _, at := range starts {
				m.DeleteRange(m.Range(at+1, at+stride))
			}
			mustCheck(t, m)
			if s := m.Stats(); m.Len() != len(starts) || s.UsedBytes > 200*s.Entries {
				t.Errorf("keeping one entry in %d leaves %+v", stride, s)
			}
			m.Close()
		}
	}
}

func TestCutsFreeTheChainsOfKeysValuesAndSeparators(t *testing.T) {
	const count = 6000
	key := func(i int) string { return fmt.Sprintf("%0300d", i) }
	a, random := arena.New(), rand.New(rand.NewPCG(1, 2))
	defer a.Close()
	whole := unsync.New[string, []byte](bbtree.WithArena(a))
	defer whole.Close()
	for _, i := range random.Perm(count) {
		whole.Set(key(i), make([]byte, i%5*20))
	}
	before := a.Stats().UsedBytes
	for range 40 {
		lower := unsync.New[string, []byte](bbtree.WithArena(a)) // it gets chains only by joining
		lower.Append(whole.Clone())
		at, from := random.IntN(count), random.IntN(count)
		upper, to := lower.SplitOff(key(at)), from+random.IntN(count-from)
		for _, m := range []*unsync.Map[string, []byte]{lower, upper} {
			m.DeleteRange(m.Range(key(from), key(to)))
			if err := m.Check(); err != nil {
				t.Fatal(err)
			}
		}
		left, linked := lower.Len()+upper.Len(), lower.Stats().UsedBytes+upper.Stats().UsedBytes
		if taken := a.Stats().UsedBytes - before; left != count-(to-from) || linked != taken {
			t.Fatalf("cut at %d, less %d to %d: %d entries link %d bytes of %d", at, from, to, left, linked, taken)
		}
		lower.Close()
		upper.Close()
	}
}
