package bbtree_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/codec"
)

// Each shape of key and value has its own way through decoding.
func TestEveryReadOfEveryShape(t *testing.T) {
	type trailing struct {
		Last    uint32
		Country [2]byte
	}
	type wide struct {
		Sums [5]int64
		Tag  uint8
	}
	type skipping struct {
		Kept    [3]uint16
		Skipped uint8 `bbtree:"-"`
	}
	type mixed struct {
		Flag  bool
		Score float32 `bbtree:"desc"`
		Parts [3]int16
		Name  [35]byte
	}
	number := func(i int) int64 { return int64(i) - 100 }
	text := func(i int) string {
		return fmt.Sprintf("%s%05d%s", strings.Repeat("p", 40), i, strings.Repeat("x", i%5*70))
	}
	blob := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, 1+i%7*90) }
	record := func(i int) mixed {
		return mixed{i >= 200, -float32(i / 3), [3]int16{-1, int16(i), 7}, [35]byte{34: byte(i)}}
	}
	readsAgree(t, "trailing padding", number, func(i int) trailing { return trailing{uint32(i), [2]byte{'a', byte(i)}} })
	readsAgree(t, "wide and padded", func(i int) uint16 { return uint16(i) }, func(i int) wide { return wide{[5]int64{4: int64(i)}, 255} })
	readsAgree(t, "a skipped tail", number, func(i int) skipping { return skipping{Kept: [3]uint16{65535, 2, uint16(i)}} })
	readsAgree(t, "floats", func(i int) float64 { return float64(i) - 99.5 }, func(i int) bool { return i%3 == 0 })
	readsAgree(t, "arrays", func(i int) [16]byte { return [16]byte{3: byte(i >> 8), 15: byte(i)} }, record)
	readsAgree(t, "records", record, func(i int) []string { return []string{text(i)} })
	readsAgree(t, "strings", text, text)
	readsAgree(t, "slices", func(i int) []byte { return []byte(text(i)) }, blob)
	readsAgree(t, "times", func(i int) time.Time { return time.Unix(int64(i), 0).UTC() }, blob)
	readsAgree(t, "custom", func(i int) int { return i }, text,
		bbtree.WithKeys[int](hooked{new(pass), new(pass)}), bbtree.WithValues(codec.JSON[string]()))
}

func readsAgree[K, V any](t *testing.T, name string, key func(int) K, value func(int) V, opts ...bbtree.Option) {
	const count = 400
	t.Run(name, func(t *testing.T) {
		eachFace(t, func(t *testing.T, m face[K, V]) {
			is := func(read string, i int) func(K, V, bool) {
				return func(k K, v V, ok bool) {
					t.Helper()
					if want := 0 <= i && i < count; ok != want || ok && !reflect.DeepEqual([]any{k, v}, []any{key(i), value(i)}) {
						t.Fatalf("%s of entry %d gives %.99v: %.99v, %v", read, i, fmt.Sprint(k), fmt.Sprint(v), ok)
					}
				}
			}
			for i := range count {
				m.set(key(i*37%count), value(i*37%count))
			}
			is("Min", 0)(m.Min())
			is("Max", count-1)(m.Max())
			up, down := 0, count
			for k, v := range m.All() {
				is("All", up)(k, v, true)
				up++
			}
			for k, v := range m.Backward() {
				down--
				is("Backward", down)(k, v, true)
			}
			expectAll(t, "where the loops ended", []int{up, down}, count, 0)
			seeker, stepper := m.Cursor(), m.Cursor()
			at := func(c *bbtree.Cursor[K, V], ok bool) (K, V, bool) { return c.Key(), c.Value(), ok }
			for i, ok := 0, stepper.First(); i < count; i, ok = i+1, stepper.Next() {
				v, found := m.Get(key(i))
				is("Get", i)(key(i), v, found)
				is("Above", i+1)(m.Above(key(i)).Min())
				is("Below", i-1)(m.Below(key(i)).Max())
				is("a step", i)(at(stepper, ok))
				is("Seek", i)(at(seeker, seeker.Seek(key(i))))
				expect(t, "Raw", fmt.Sprint(seeker.Raw()), fmt.Sprint(stepper.Raw()))
				is("Next after Seek", i+1)(at(seeker, seeker.Next()))
				is("Prev after SeekFloor", i-1)(at(seeker, seeker.SeekFloor(key(i)) && seeker.Prev()))
			}
		}, opts...)
	})
}

func TestCursorHandsOutEachSliceOnce(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, []byte]) {
		for k := range 50 {
			m.set(k, []byte("value"))
		}
		c := m.Cursor()
		for ok := c.First(); ok; ok = c.Next() {
			clear(append(c.Value(), "longer"...))
			clear(c.Value())
			expect(t, "Value", string(c.Value()), "value")
		}
	})
}

func TestLoopYieldsWhatComesBeforeABadEntry(t *testing.T) {
	picky := bbtree.New[int, int](bbtree.WithValues[int](refusing(30)))
	defer picky.Close()
	for k := range 100 {
		must(picky.Set(k, k))
	}
	seen := 0
	expectError(t, "the loop", panicOf(func() {
		for range picky.All() {
			seen++
		}
	}), bbtree.ErrDecode, "boom")
	expect(t, "entries yielded", seen, 30)
	expectAll(t, "a loop that stops short", keysOf(picky.Below(30).All()), countTo(30)...)
}

// refusing is a codec of bytes that cannot decode one of them, and decodes in place.
type refusing byte

func (refusing) Name() string { return "refusing" }

func (refusing) Append(dst []byte, n int) ([]byte, error) { return append(dst, ^byte(n)), nil }

func (r refusing) Decode(src []byte) (int, error) {
	if src[0] = ^src[0]; src[0] == byte(r) {
		return 0, errBoom
	}
	return int(src[0]), nil
}
