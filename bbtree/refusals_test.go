package bbtree_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/osmem"
)

func TestLargestValue(t *testing.T) {
	const limit = 64 << 20
	text := strings.Repeat("0123456789abcdefg", limit/17+1)
	eachFace(t, func(t *testing.T, m face[int, string]) {
		m.set(1, text[:limit])
		before := m.Stats()
		expectError(t, "Set", m.trySet(1, text[:limit+1]), bbtree.ErrTooLarge, "value", strconv.Itoa(limit))
		expect(t, "Stats", m.Stats(), before)
		v, _ := m.Get(1)
		expect(t, "the value is whole", v == text[:limit], true)
		m.delete(1)
		expect(t, "UsedBytes", m.Stats().UsedBytes, 1024)
	})
}

func TestEveryWriteRefusesAnOversizedKey(t *testing.T) {
	m, huge := bbtree.New[string, int](), strings.Repeat("k", 64<<10+1)
	errs := map[string]error{"Insert": m.Insert(func(yield func(string, int) bool) { yield(huge, 1) })}
	_, _, errs["Swap"] = m.Swap(huge, 1)
	_, _, errs["GetOrSet"] = m.GetOrSet(huge, 1)
	_, _, errs["Update"] = m.Update(huge, func(int, bool) (int, bbtree.Op) { return 1, bbtree.Put })
	var b bbtree.Batch
	m.SetIn(&b, "batched", 1)
	m.SetIn(&b, huge, 1)
	errs["Commit"] = m.Commit(&b)
	var applied int
	applied, errs["SetMany"] = m.SetMany([]string{"a", huge, "b"}, []int{1, 2, 3})
	for name, err := range errs {
		expectError(t, name, err, bbtree.ErrTooLarge)
	}
	expect(t, "applied", applied, 1)
	expectAll(t, "Keys", slices.Collect(m.Keys()), "a")
	checkAndClose(t, m)
}

func TestNewRefusesWhatCanNeverWork(t *testing.T) {
	type linked struct{ Next *int }
	refused := func(err, target error, words ...string) {
		t.Helper()
		expectError(t, "New", err, target, words...)
	}
	refused(panicOf(func() { sharedFace[int, linked]() }), bbtree.ErrType, "Next", "codec.JSON")
	refused(panicOf(func() { unsyncFace[int, map[int]int]() }), bbtree.ErrType, "codec.JSON")
	refused(panicOf(func() { sharedFace[[]int, int]() }), bbtree.ErrType, "[]int")
	refused(panicOf(func() { unsyncFace[any, int]() }), bbtree.ErrType)
	eachMaker(t, func(t *testing.T, newMap maker[int, int]) {
		closed := arena.New()
		must(closed.Close())
		for words, option := range map[string]bbtree.Option{
			"keep order":         bbtree.WithKeys(codec.JSON[int]()),
			"does not encode":    bbtree.WithValues(codec.JSON[string]()),
			"WithKeys":           bbtree.WithKeys[int](nil),
			"WithArena":          bbtree.WithArena(nil),
			"arena was closed":   bbtree.WithArena(closed),
			"less than one slot": bbtree.WithLimit(-1),
			"ReadOnly":           bbtree.ReadOnly(),
			"MustExist":          bbtree.MustExist(),
			"SyncAlways":         bbtree.SyncAlways(),
			"SyncEvery":          bbtree.SyncEvery(time.Second),
			"nil option":         nil,
		} {
			expectError(t, "New", panicOf(func() { newMap(option) }), nil, words)
		}
	})
}

func TestMisuseSaysSo(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		other := sharedFace[int, int]()
		defer other.Close()
		for words, misuse := range map[string]func(){
			"Prefix needs": func() { m.Prefix(1) },
			"Leading":      func() { m.Leading(1, 1) },
			"another map":  func() { m.deleteRange(other.Span()) },
			"GetMany":      func() { m.GetMany([]int{1, 2}, make([]int, 1), make([]bool, 2)) },
		} {
			expectError(t, "the panic", panicOf(misuse), nil, words)
		}
	})
	m, other := bbtree.New[int, int](), bbtree.New[int, int]()
	var b bbtree.Batch
	m.SetIn(&b, 1, 1)
	other.SetIn(&b, 1, 1)
	expectError(t, "a batch of two memory maps", m.Commit(&b), nil, "not this one")
	_, err := m.SetMany([]int{1, 2}, []int{1})
	expectError(t, "SetMany", err, nil, "2 keys and 1 values")
	_, _, err = m.Update(1, func(int, bool) (int, bbtree.Op) { return 1, 9 })
	expectError(t, "Update", err, nil, "Op 9")
	expect(t, "entries", m.Len()+other.Len(), 0)
	expectError(t, "the zero Map", new(bbtree.Map[int, int]).Set(1, 1), nil, "New or Open")
	expectError(t, "the zero Store", panicOf(func() { new(bbtree.Store).Names() }), nil, "OpenStore")
}

func TestZeroArenaGetsItsSlotsBack(t *testing.T) {
	var a arena.Arena
	defer a.Close()
	m := sharedFace[int, int](bbtree.WithArena(&a))
	fill(m, 1000)
	must(m.Close())
	expect(t, "bytes in use", a.Stats().UsedBytes, 0)
}

// fillUntilRefused sets scattered keys, and returns those that were taken.
func fillUntilRefused(m face[string, string], value string) (keys []string, err error) {
	for i := uint32(0); ; i++ {
		k := strconv.Itoa(int(i * 2654435761 >> 1))
		if err := m.trySet(k, value); err != nil {
			slices.Sort(keys)
			return keys, err
		}
		keys = append(keys, k)
	}
}

func TestAFullMapStaysWholeAndCanBeEmptied(t *testing.T) {
	const limit = 256 << 10
	eachMaker(t, func(t *testing.T, newMap maker[string, string]) {
		for _, value := range []string{"short", strings.Repeat("long", 1000)} {
			for _, option := range []bbtree.Option{bbtree.WithLimit(limit), bbtree.WithArena(arena.New(arena.Limit(limit)))} {
				m := newMap(option)
				keys, err := fillUntilRefused(m, value)
				expectError(t, "Set", err, bbtree.ErrFull, strconv.Itoa(limit))
				if used := m.Stats().UsedBytes; used > limit || used < limit-8<<10 {
					t.Errorf("the full map uses %d bytes of %d", used, limit)
				}
				s := m.snapshot() // so that every delete has a path to copy
				for _, k := range keys {
					expect(t, "Delete", m.delete(k), true)
				}
				expectAll(t, "Keys", slices.Collect(s.Keys()), keys...)
				checkAndClose(t, s)
				m.set("again", value)
				checkAndClose(t, m)
			}
		}
	})
}

func TestMapsShareAnArenasLimit(t *testing.T) {
	a := arena.New(arena.Limit(64 << 10))
	defer a.Close()
	greedy, other := sharedFace[string, string](bbtree.WithArena(a)), unsyncFace[string, string](bbtree.WithArena(a))
	_, err := fillUntilRefused(greedy, "v")
	expectError(t, "the first map", err, bbtree.ErrFull)
	expectError(t, "the second map", other.trySet("k", strings.Repeat("v", 8<<10)), bbtree.ErrFull)
	checkAndClose(t, greedy)
	other.set("k", strings.Repeat("v", 8<<10))
	checkAndClose(t, other)
}

func TestFailedMappingIsAnOrdinaryError(t *testing.T) {
	noMemory, value := errors.New("cannot allocate memory"), strings.Repeat("v", 3000)
	eachMaker(t, func(t *testing.T, newMap maker[string, string]) {
		a := arena.New()
		defer a.Close()
		m := newMap(bbtree.WithArena(a))
		restore := osmem.FailMaps(noMemory)
		expectError(t, "the first Set", m.trySet("k", "v"), noMemory)
		restore()
		m.set("k", "v")
		m.delete("k")

		restore = osmem.FailMaps(noMemory)
		keys, err := fillUntilRefused(m, value)
		expectError(t, "Set", err, bbtree.ErrFull, noMemory.Error())
		expectAll(t, "Keys", slices.Collect(m.Keys()), keys...)
		for _, k := range keys[:len(keys)/2] {
			expect(t, "Delete", m.delete(k), true)
		}
		restore()
		m.set("k", strings.Repeat(value, 4000))
		checkAndClose(t, m)
	})
}

func TestDefaultsFitASmallAddressSpace(t *testing.T) {
	together(t, 20, func(int) {
		m := sharedFace[int, int]()
		fill(m, 1000)
		expect(t, "Len", m.Len(), 1000)
		checkAndClose(t, m)
	})
	err := panicOf(func() { arena.New(arena.Limit(5 << 30)) })
	expect(t, "5 GiB is refused", err != nil, math.MaxInt == math.MaxInt32)
}

func TestLargePagesKeepTheirLiveSlots(t *testing.T) {
	const count = 5000
	value := func(k int) string { return strings.Repeat(strconv.Itoa(k), 3000)[:2500] }
	for _, size := range []int32{16 << 10, 64 << 10} {
		restore := osmem.SimulatePageSize(size)
		a := arena.New()
		m := sharedFace[int, string](bbtree.WithArena(a))
		for k := range count {
			m.set(k, value(k))
		}
		for k := 0; k < count; k += 600 {
			m.deleteRange(m.Range(k, k+400))
		}
		a.Trim()
		for k := range count {
			if v, found := m.Get(k); found != (k%600 >= 400) || found && v != value(k) {
				t.Fatalf("with pages of %d bytes, Get(%d) = %.20q, %v", size, k, v, found)
			}
		}
		checkAndClose(t, m)
		must(a.Close())
		restore()
	}
}

func TestValueThatWouldNotDecodeIsNotStored(t *testing.T) {
	type outcome struct {
		Name string
		Err  error
	}
	eachFace(t, func(t *testing.T, m face[int, outcome]) {
		m.set(1, outcome{Name: "kept"})
		expectError(t, "Set", m.trySet(1, outcome{"lost", errors.New("failed")}), bbtree.ErrType, "Err")
		got, _ := m.Get(1)
		expect(t, "Get", got, outcome{Name: "kept"})
	}, bbtree.WithValues(codec.JSON[outcome]()))
}
