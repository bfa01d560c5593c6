package packed_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
	"github.com/offheap-go/bbtree/codec"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pack[K, V any](t testing.TB, entries iter.Seq2[K, V], opts ...bbtree.Option) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := packed.NewWriter[K, V](&file, opts...)
	must(t, err)
	for k, v := range entries {
		if err := w.Add(k, v); err != nil {
			t.Fatal(err)
		}
	}
	must(t, w.Close())
	return file.Bytes()
}

func series[K, V any](n int, entry func(i int) (K, V)) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < n && yield(entry(i)); i++ {
		}
	}
}

func load[K, V any](t testing.TB, data []byte, opts ...bbtree.Option) *packed.Map[K, V] {
	t.Helper()
	m, err := packed.FromBytes[K, V](data, opts...)
	must(t, err)
	return m
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "test.bbp")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func panicOf(read func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	read()
	return nil
}

func square(i int) (int, int) { return i, i * i }

func named(i int) (string, int) { return fmt.Sprintf("dir%03d/file%06d", i/1000, i), i }

func TestOtherTypesAreRefused(t *testing.T) {
	path := save(t, pack(t, series(10, square)))
	_, keys := packed.Open[uint64, int](path)
	_, values := packed.Open[int, int32](path)
	_, codecs := packed.Open[int, int](path, bbtree.WithValues(codec.JSON[int]()))
	for _, err := range []error{keys, values, codecs} {
		if !errors.Is(err, bbtree.ErrType) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := packed.NewWriter[int, *int](io.Discard); !errors.Is(err, bbtree.ErrType) {
		t.Errorf("a pointer value: %v", err)
	}
}

func TestMisplacedOptionsAreErrors(t *testing.T) {
	_, lazyWriter := packed.NewWriter[int, int](io.Discard, packed.Lazy())
	_, lazyStore := bbtree.Open[int, int](filepath.Join(t.TempDir(), "s"), packed.Lazy())
	_, limited := packed.FromBytes[int, int](pack(t, series(1, square)), bbtree.WithLimit(1<<20))
	for _, err := range []error{lazyWriter, lazyStore, limited} {
		if err == nil || !strings.Contains(err.Error(), "does not apply") {
			t.Errorf("got %v", err)
		}
	}
}

func TestZeroValues(t *testing.T) {
	var w packed.Writer[int, int]
	if _, err := packed.NewWriter[int, int](nil); err == nil || w.Add(1, 1) == nil || w.Close() == nil {
		t.Error("a Writer with nowhere to write gives no error")
	}
	var m packed.Map[int, int]
	if _, _, ok := m.At(0); ok || m.Len() != 0 || m.Contains(0) {
		t.Error("the zero Map is not empty")
	}
}

func TestEveryWayToASpan(t *testing.T) {
	type key struct {
		Dir  string
		File int
	}
	at := func(i int) key { return key{[]string{"a", "ab", "b"}[i/100], i} }
	m := load[key, int](t, pack(t, series(300, func(i int) (key, int) { return at(i), i })))
	for i, c := range []struct {
		span        bbtree.Span[key, int]
		first, last int
	}{
		{m.From(at(64)), 64, 299}, {m.Above(at(63)), 64, 299}, {m.To(at(128)), 0, 128}, {m.Below(at(128)), 0, 127},
		{m.Range(at(5), at(250)), 5, 249}, {m.Leading(at(0), 1), 0, 99}, {m.LeadingPrefix(at(0), 1), 0, 199},
	} {
		least, first, _ := c.span.Min()
		greatest, last, _ := c.span.Max()
		if first != c.first || last != c.last || least != at(first) || greatest != at(last) || c.span.Count() != last-first+1 {
			t.Errorf("span %d has %d entries, from %v: %d to %v: %d", i, c.span.Count(), least, first, greatest, last)
		}
	}
}

func TestValuesMayGainFields(t *testing.T) {
	type old struct{ Size uint32 }
	type grown struct {
		Owner string
		Size  uint32
		Mode  uint16
	}
	type wider struct{ Size, Mode uint32 }
	data := pack(t, series(200, func(i int) (int, old) { return i, old{uint32(i + 1)} }))
	m, plain := load[int, grown](t, data, packed.Lazy()), load[int, wider](t, data)
	if v, ok := m.Get(70); !ok || v != (grown{Size: 71}) {
		t.Errorf("Get gives %v, %v", v, ok)
	}
	if v, ok := plain.Get(70); !ok || v != (wider{Size: 71}) {
		t.Errorf("Get gives %v, %v", v, ok)
	}
	all, allPlain := maps.Collect(m.Backward()), maps.Collect(plain.All())
	for i := range 200 {
		if size := uint32(i + 1); all[i] != (grown{Size: size}) || allPlain[i] != (wider{Size: size}) {
			t.Fatalf("entry %d is %v and %v", i, all[i], allPlain[i])
		}
	}
	must(t, m.Check())
	if _, err := packed.FromBytes[int, struct{ Bytes uint32 }](data); !errors.Is(err, bbtree.ErrType) || !strings.Contains(err.Error(), "Size") {
		t.Errorf("a renamed field gives %v", err)
	}
}

func TestOwnCodecs(t *testing.T) {
	folded, err := codec.KeyBy("lower", strings.ToLower, func(s string) string { return s })
	must(t, err)
	opts := []bbtree.Option{bbtree.WithKeys(folded), bbtree.WithValues(codec.JSON[any]())}
	var file bytes.Buffer
	w, err := packed.NewWriter[string, any](&file, opts...)
	must(t, err)
	must(t, w.Add("apple", "fruit"))
	if err := w.Add("Ash", func() {}); err == nil {
		t.Error("JSON took a func")
	}
	must(t, errors.Join(w.Add("Ash", "tree"), w.Close()))

	m := load[string, any](t, file.Bytes(), opts...)
	if v, ok := m.Get("ASH"); !ok || v != "tree" || m.Prefix("A").Count() != 2 {
		t.Errorf("Get gives %v, %v", v, ok)
	}
	numbers := load[string, int](t, file.Bytes(), opts[0], bbtree.WithValues(codec.JSON[int]()))
	if read, checked := panicOf(func() { numbers.Get("ash") }), numbers.Check(); !errors.Is(read, bbtree.ErrDecode) || !errors.Is(checked, bbtree.ErrDecode) {
		t.Errorf("a value that cannot be decoded gives %v, and Check %v", read, checked)
	}
}

func TestResultsAreCopies(t *testing.T) {
	data := pack(t, series(3, func(i int) (string, []byte) { return fmt.Sprint("key", i), []byte("value") }))
	m := load[string, []byte](t, data)
	value, _ := m.Get("key1")
	key, _, _ := m.Min()
	values := slices.Collect(m.Values())
	_, first, _ := m.Min()
	clear(first)
	if _, again, _ := m.Min(); string(again) != "value" {
		t.Errorf("a change to one result of Min made the next %q", again)
	}
	must(t, m.Close())
	clear(data)
	if string(value) != "value" || key != "key0" || string(values[2]) != "value" {
		t.Errorf("got %q, %q, %q", value, key, values)
	}
}

func checkGetMany[K, V comparable](t *testing.T, n int, entry func(int) (K, V)) {
	m := load[K, V](t, pack(t, series(n, func(i int) (K, V) { return entry(2*i + 1) })))
	keys, values, found := make([]K, 1001), make([]V, 1001), make([]bool, 1001)
	wants, r := make([]V, len(keys)), rand.New(rand.NewPCG(1, 1))
	for i := range keys {
		place := 2*r.IntN(n) + i%2
		_, values[i] = entry(1) // to be overwritten
		if keys[i], wants[i] = entry(place); i%2 == 0 {
			wants[i] = *new(V)
		}
	}
	m.GetMany(keys, values, found)
	for i := range keys {
		if found[i] != (i%2 == 1) || values[i] != wants[i] {
			t.Fatalf("%v gives %v, %v", keys[i], values[i], found[i])
		}
	}
}

func TestGetMany(t *testing.T) {
	noise := func(i int) (v [5]uint64) {
		for j := range v {
			v[j] = uint64(i+j) * 0x9e3779b97f4a7c15
		}
		return v
	}
	for _, n := range []int{100, 450_000} { // the larger file takes the lanes
		checkGetMany(t, n, func(i int) (int64, [5]uint64) { return int64(i)*1e9 + int64(i%77) - 1e14, noise(i) })
		checkGetMany(t, n, func(i int) (string, [5]uint64) { return strconv.Itoa(1e6 + i), noise(i) })
	}
}

func TestLazyDamage(t *testing.T) {
	data := pack(t, series(10_000, named))
	data[len(data)/3]++
	if _, err := packed.FromBytes[string, int](data); !errors.Is(err, bbtree.ErrCorrupt) {
		t.Errorf("opening gives %v", err)
	}
	m := load[string, int](t, data, packed.Lazy())
	if _, v, ok := m.Max(); !ok || v != 9999 {
		t.Errorf("Max gives %v, %v", v, ok)
	}
	if read, checked := panicOf(func() { _ = slices.Collect(m.Keys()) }), m.Check(); !errors.Is(read, bbtree.ErrCorrupt) || !errors.Is(checked, bbtree.ErrCorrupt) {
		t.Errorf("a loop gives %v, and Check %v", read, checked)
	}
}

func TestUseAfterClose(t *testing.T) {
	m, err := packed.Open[int, int](save(t, pack(t, series(1000, square))))
	must(t, err)
	cursor, span, steps := m.Cursor(), m.From(5), 0
	cursor.First()
	m.Min()
	inLoop := panicOf(func() {
		for range m.All() {
			steps++
			must(t, errors.Join(m.Close(), m.Close()))
		}
	})
	if !errors.Is(inLoop, bbtree.ErrClosed) || steps != 1 || !errors.Is(m.Check(), bbtree.ErrClosed) {
		t.Errorf("a loop took %d steps and ended with %v; Check gives %v", steps, inLoop, m.Check())
	}
	for i, read := range []func(){
		func() { m.Len() },
		func() { m.Get(1) },
		func() { m.Get(-1) },
		func() { m.Contains(1) },
		func() { m.View(1, func([]byte) {}) },
		func() { m.GetMany(nil, nil, nil) },
		func() { m.At(-1) },
		func() { m.Rank(1) },
		func() { m.Stats() },
		func() { m.Min() },
		func() { span.Min() },
		func() { span.Count() },
		func() { cursor.Next() },
		func() { cursor.Value() },
	} {
		if err := panicOf(read); !errors.Is(err, bbtree.ErrClosed) {
			t.Errorf("read %d: %v", i, err)
		}
	}
}

func TestCloseUnderEightReaders(t *testing.T) {
	const n = 20_000
	path := save(t, pack(t, series(n, named)))
	for round := range 6 {
		m, err := packed.Open[string, int](path, []bbtree.Option{packed.Lazy()}[:round%2]...)
		must(t, err)
		var started, readers sync.WaitGroup
		started.Add(8)
		for reader := range 8 {
			readers.Go(func() {
				started.Done()
				err := panicOf(func() {
					for i, right := reader, true; right; i = (i + 997) % n {
						key, _ := named(i)
						got, found := m.Get(key)
						right = found && got == i
						for k, v := range m.To(key).Backward() {
							if right = right && k == key && v == i; reader%2 == 0 {
								break
							}
							i = max(i-1, 0)
							key, _ = named(i)
						}
					}
				})
				if !errors.Is(err, bbtree.ErrClosed) {
					t.Errorf("a wrong answer, or the panic %v", err)
				}
			})
		}
		started.Wait()
		must(t, m.Close())
		readers.Wait()
	}
}
