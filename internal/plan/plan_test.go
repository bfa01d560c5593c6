package plan

import (
	"bytes"
	"errors"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
)

// The laws and the bytes are tested through package codec.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func keyPlan[T any]() *Plan   { return must(ForKey(reflect.TypeFor[T]())) }
func valuePlan[T any]() *Plan { return must(ForValue(reflect.TypeFor[T]())) }

func TestShapes(t *testing.T) {
	type dense struct {
		A int64
		B [2]float32
	}
	type padded struct {
		A uint8
		B uint32
	}
	type skipping struct {
		A uint32
		B uint32 `bbtree:"-"`
	}
	type blank struct{ _, A uint8 }
	type reversed struct {
		A [2]byte `bbtree:"desc"`
	}
	intKey, intValue := Signed, Memory
	if strconv.IntSize == 32 {
		intKey, intValue = General, General
	}
	for _, c := range []struct {
		plan  *Plan
		shape Shape
		width int
	}{
		{keyPlan[uint8](), Unsigned, 1}, {keyPlan[uint64](), Unsigned, 8}, {keyPlan[int16](), Signed, 2},
		{keyPlan[int](), intKey, 8}, {keyPlan[float64](), General, 8}, {keyPlan[string](), String, -1},
		{keyPlan[[]byte](), Bytes, -1}, {keyPlan[[16]byte](), Memory, 16}, {keyPlan[struct{}](), Memory, 0},
		{keyPlan[dense](), General, 16}, {keyPlan[reversed](), General, 2}, {keyPlan[[2]string](), General, -1},
		{keyPlan[[2]int8](), General, 2}, {keyPlan[time.Time](), General, 12}, {keyPlan[netip.Addr](), General, -1},

		{valuePlan[int](), intValue, 8}, {valuePlan[float32](), Memory, 4}, {valuePlan[bool](), General, 1},
		{valuePlan[string](), String, -1}, {valuePlan[[]byte](), Bytes, -1}, {valuePlan[[]int](), General, -1},
		{valuePlan[[3]dense](), Memory, 48}, {valuePlan[padded](), General, 5}, {valuePlan[[2]padded](), General, 10},
		{valuePlan[skipping](), General, 4}, {valuePlan[blank](), General, 1}, {valuePlan[reversed](), Memory, 2},
		{valuePlan[struct{}](), Memory, 0}, {valuePlan[[0]string](), Memory, 0}, {valuePlan[time.Time](), General, 16},
	} {
		if p := c.plan; p.Shape != c.shape || p.Width != c.width {
			t.Errorf("%s has shape %d and width %d, want %d and %d", p.Name, p.Shape, p.Width, c.shape, c.width)
		}
	}
}

func TestMalformedTags(t *testing.T) {
	for tag, accepted := range map[reflect.StructTag]bool{
		`bbtree:""`: true, `json:"bbtree"`: true, `json:"a" bbtree:"desc"`: true,
		`bbtree:desc`: false, `bbtree: "desc"`: false, `BBTree:"desc"`: false, `bbtree:"DESC"`: false,
		`json:"a",bbtree:"desc"`: false, `bbtree:"desc,omitempty"`: false,
	} {
		_, err := ForKey(reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.TypeFor[int](), Tag: tag}}))
		if accepted && err != nil || !accepted && !errors.Is(err, fault.ErrType) {
			t.Errorf("`%s`: %v", tag, err)
		}
	}
}

type visit struct {
	Site  string
	_     int
	Path  []byte `bbtree:"desc"`
	Count int8
}

func TestLeadingSelectsExactly(t *testing.T) {
	texts := []string{"", "\x00", "\x01", "\x01\x01", "a", "a\x00", "ab", "\xff"}
	var keys []visit
	for _, site := range texts {
		for _, path := range texts {
			keys = append(keys, visit{Site: site, Path: []byte(path)}, visit{Site: site, Path: []byte(path), Count: -1})
		}
	}
	p := keyPlan[visit]()
	for _, q := range keys {
		for _, k := range keys {
			encoded := must(p.Append(nil, unsafe.Pointer(&k)))
			site, path := k.Site == q.Site, bytes.Equal(k.Path, q.Path)
			for _, c := range []struct {
				fields       int
				prefix, want bool
			}{
				{0, false, true}, {1, false, site}, {2, false, site && path}, {3, false, site && path && k.Count == q.Count},
				{1, true, strings.HasPrefix(k.Site, q.Site)}, {2, true, site && bytes.HasPrefix(k.Path, q.Path)},
			} {
				if got := bytes.HasPrefix(encoded, must(p.AppendLeading(nil, unsafe.Pointer(&q), c.fields, c.prefix))); got != c.want {
					t.Fatalf("%+v of %+v selects %+v: %v", c, q, k, got)
				}
			}
		}
	}
}

func TestLeadingMisuse(t *testing.T) {
	for _, c := range []struct {
		plan    *Plan
		fields  int
		prefix  bool
		mention string
	}{
		{keyPlan[visit](), 4, false, "has 3"}, {keyPlan[visit](), -1, false, "-1 leading"},
		{keyPlan[visit](), 0, true, "at least 1"}, {keyPlan[visit](), 3, true, "field Count"},
		{keyPlan[string](), 1, false, "need a struct"}, {keyPlan[time.Time](), 1, false, "need a struct"},
		{valuePlan[visit](), 1, false, "default key codec"},
	} {
		if _, err := c.plan.AppendLeading(nil, nil, c.fields, c.prefix); err == nil || !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%s, %d fields: %v does not mention %q", c.plan.Name, c.fields, err, c.mention)
		}
	}
}

func TestNothingMovesToTheHeap(t *testing.T) {
	type fixed struct {
		ID   int `bbtree:"desc"`
		At   time.Time
		Addr netip.Addr
		XY   [2]float32
	}
	type varying struct {
		Text string
		List []fixed
	}
	key, leading, value := keyPlan[fixed](), keyPlan[visit](), valuePlan[varying]()
	allocs := testing.AllocsPerRun(100, func() {
		var buf [128]byte
		in, out := fixed{ID: 7, Addr: netip.AddrFrom4([4]byte{1})}, fixed{}
		if err := key.Decode(must(key.Append(buf[:0], unsafe.Pointer(&in))), unsafe.Pointer(&out)); err != nil || out != in {
			t.Fatal("the key did not come back")
		}
		v := varying{string(buf[:9]), []fixed{in}}
		must(value.Append(buf[:0], unsafe.Pointer(&v)))
		q := visit{Site: v.Text, Path: []byte{1, 2}}
		must(leading.AppendLeading(buf[:0], unsafe.Pointer(&q), 2, true))
	})
	if allocs != 0 {
		t.Errorf("%v allocations, want none", allocs)
	}
}

func benchmark[T any](b *testing.B, name string, p *Plan, v T) {
	encoded := must(p.Append(nil, unsafe.Pointer(&v)))
	b.Run(name+"/append", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = p.Append(encoded[:0], unsafe.Pointer(&v))
		}
	})
	b.Run(name+"/decode", func(b *testing.B) {
		b.ReportAllocs()
		var out T
		for b.Loop() {
			out = *new(T)
			_ = p.Decode(encoded, unsafe.Pointer(&out))
		}
	})
}

func BenchmarkPlan(b *testing.B) {
	type pair struct{ A, B int64 }
	type event struct {
		User string
		At   time.Time `bbtree:"desc"`
	}
	benchmark(b, "float key", keyPlan[float64](), 1.5)
	benchmark(b, "pair key", keyPlan[pair](), pair{1, 2})
	benchmark(b, "event key", keyPlan[event](), event{"someone@example.com", time.Unix(1e9, 0)})
	benchmark(b, "event value", valuePlan[event](), event{"someone@example.com", time.Unix(1e9, 0).UTC()})
}
