package codec_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"net/netip"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
)

func golden[T any](t *testing.T, build func() (codec.Codec[T], error), v T, name, digits string) {
	t.Helper()
	c := must(build())
	if got := hex.EncodeToString(must(c.Append(nil, v))); c.Name() != name || got != strings.ReplaceAll(digits, " ", "") {
		t.Errorf("%v is %s as %s, want %s as %s", v, got, c.Name(), digits, name)
	}
}

// These are the file format, and docs/codecs.md describes them.
func TestGoldenBytes(t *testing.T) {
	type event struct {
		User string
		Rank int16  `bbtree:"desc"`
		Tag  []byte `json:"bbtree" bbtree:"desc"`
	}
	type record struct {
		ok    bool
		Cache map[int]int `bbtree:"-"`
		_     *int
		Hits  []uint16
		Marks []struct{}
	}
	when := time.Date(1, 1, 1, 1, 0, 2, 3, time.FixedZone("", 3600))
	prefix := netip.MustParsePrefix("10.0.0.9/8")

	golden(t, codec.Key, uint32(258), "key uint32", "00000102")
	golden(t, codec.Key, -2, "key int64", "7ffffffffffffffe")
	golden(t, codec.Key, float32(1), "key float32", "bf800000")
	golden(t, codec.Key, -1.0, "key float64", "400fffffffffffff")
	golden(t, codec.Key, math.NaN(), "key float64", "0000000000000000")
	golden(t, codec.Key, "a\x00", "key string", "6100")
	golden(t, codec.Key, [2]byte{1, 2}, "key [2]byte", "0102")
	golden(t, codec.Key, when, "key time", "8000000000000002 00000003")
	golden(t, codec.Key, netip.MustParseAddr("::1%a"), "key ipaddr", "06 00000000000000000000000000000001 6100")
	golden(t, codec.Key, prefix, "key ipprefix", "040a000000 09 040a000009")
	golden(t, codec.Key, event{"a\x00\x01", 1, []byte("b")},
		"key struct{User string; Rank int16 desc; Tag []byte desc}", "61 0101 0102 00 7ffe 9dff")

	golden(t, codec.Value, -2, "value int64", "feffffffffffffff")
	golden(t, codec.Value, float32(1), "value float32", "0000803f")
	golden(t, codec.Value, []byte{0, 1}, "value []byte", "0001")
	golden(t, codec.Value, struct{}{}, "value struct{}", "")
	golden(t, codec.Value, when, "value time", "0200000000000000 03000000 100e0000")
	golden(t, codec.Value, prefix, "value ipprefix", "09 040a000009")
	golden(t, codec.Value, event{"a", 1, nil}, "value struct{User string; Rank int16; Tag []byte}", "0161 0100 00")
	golden(t, codec.Value, record{ok: true, Cache: map[int]int{1: 1}, Hits: []uint16{1, 2}, Marks: make([]struct{}, 2)},
		"value struct{ok bool; Hits []uint16; Marks []struct{}}", "01 02 0100 0200 02 0000")
	golden(t, codec.Value, tree{Kids: []tree{{}}}, "value struct{Name string; Kids []^2; Grid [][2]^3}", "00 01 000000 00")
}

func refused[T any](t *testing.T, build func() (codec.Codec[T], error), mentions ...string) {
	t.Helper()
	c, err := build()
	if c != nil || !errors.Is(err, fault.ErrType) {
		t.Fatalf("got %v, %v; want ErrType", c, err)
	}
	for _, m := range mentions {
		if !strings.Contains(err.Error(), m) {
			t.Errorf("%q does not mention %q", err, m)
		}
	}
}

func TestRefusedTypes(t *testing.T) {
	type inner struct{ Next *int }
	type outer struct{ Items [2]inner }
	type skipping struct {
		A int `bbtree:"-"`
	}
	type typo struct {
		A int `bbtree:"dsc"`
	}
	refused(t, codec.Key[outer], "field Items[].Next", "*int", "codec.KeyBy")
	refused(t, codec.Value[outer], "field Items[].Next", "codec.JSON", `bbtree:"-"`)
	refused(t, codec.Key[[]int], "[]int")
	refused(t, codec.Key[tree], "field Kids")
	refused(t, codec.Key[skipping], "field A", "codec.KeyBy")
	refused(t, codec.Key[typo], "field A", "dsc")
	refused(t, codec.Value[typo], "field A", "dsc")
	refused(t, codec.Value[map[string]int], "map[string]int", "codec.JSON")
	refused(t, codec.Value[any], "interface")
	refused(t, codec.Value[[]func()], "func()")
	refused(t, codec.Value[[0]chan int], "chan int")
	refused(t, codec.Value[complex128], "complex128")
}

func undecodable[T any](t *testing.T, build func() (codec.Codec[T], error), inputs ...string) {
	t.Helper()
	c := must(build())
	for _, digits := range inputs {
		if v, err := c.Decode(must(hex.DecodeString(strings.ReplaceAll(digits, " ", "")))); !errors.Is(err, fault.ErrDecode) {
			t.Errorf("%s: Decode(%s) = %v, %v; want ErrDecode", c.Name(), digits, v, err)
		}
	}
}

func TestEachValueHasOneEncoding(t *testing.T) {
	undecodable(t, codec.Key[bool], "02")
	undecodable(t, codec.Key[float32], "7fffffff", "ffc00000", "00000001")
	undecodable(t, codec.Key[[1]string], "61", "0100", "010300", "610000")
	undecodable(t, codec.Key[time.Time], "8000000000000000 3b9aca00")
	undecodable(t, codec.Key[netip.Addr], "05", "04010203")
	undecodable(t, codec.Key[netip.Prefix], "040a000001 09 040a000009")
	undecodable(t, codec.Value[netip.Prefix], "22 040a000009", "01 00", "01 06 00000000000000000000000000000001 6100")
	undecodable(t, codec.Value[[]string], "8000", "01 8100 61", "ffffffffffffffff7f", "ffffffffffffffffffff01")
	undecodable(t, codec.Value[[]struct{}], "0101", "ffffffff07")
	if strconv.IntSize == 32 {
		undecodable(t, codec.Key[int], "8000000080000000", "7fffffff7fffffff")
		undecodable(t, codec.Key[uint], "0000000100000000")
		undecodable(t, codec.Value[int], "0000008000000000")
		undecodable(t, codec.Value[uint], "ffffffffffffffff")
	}
}

func TestNestedSlicesCannotEachClaimTheInput(t *testing.T) {
	const size = 1 << 16
	var hostile []byte
	for range 500 {
		hostile = binary.AppendUvarint(hostile, size)
	}
	hostile = append(hostile, make([]byte, size)...)
	c := must(codec.Value[nest]())

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := c.Decode(hostile)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, fault.ErrDecode) || used > 50*size {
		t.Errorf("allocated %d bytes and returned %v", used, err)
	}
}

func TestEndlessValues(t *testing.T) {
	c := must(codec.Value[nest]())
	var deepest nest
	for range plan.MaxDepth {
		deepest = nest{deepest}
	}
	encoded := must(c.Append(nil, deepest))
	if !deepEqual(must(c.Decode(encoded)), deepest) {
		t.Error("the deepest value did not come back")
	}
	if _, err := c.Decode(append([]byte{1}, encoded...)); !errors.Is(err, fault.ErrDecode) {
		t.Errorf("decoding one level more: %v", err)
	}

	cyclic := make(nest, 1)
	cyclic[0] = cyclic
	for _, v := range []nest{{deepest}, cyclic} {
		if got, err := c.Append([]byte("kept"), v); !errors.Is(err, fault.ErrTooLarge) || string(got) != "kept" {
			t.Errorf("Append = %.20q, %v", got, err)
		}
	}

	shared := tree{Name: strings.Repeat("x", 8<<20)}
	for range 60 {
		shared = tree{Kids: []tree{shared, shared}}
	}
	if _, err := must(codec.Value[tree]()).Append(nil, shared); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("2^60 shared leaves: %v", err)
	}
}

func TestKeyBy(t *testing.T) {
	type image struct {
		Length int
		Text   string
	}
	to, from := func(s string) image { return image{len(s), s} }, func(i image) string { return i.Text }
	c := must(codec.KeyBy("shortlex", to, from))
	encoded := checkCodec(t, c, []string{"z", "aa"}, equal)
	if bytes.Compare(encoded[0], encoded[1]) >= 0 {
		t.Error("z does not sort before aa")
	}
	leading := must(c.(plan.Leader[string]).AppendLeading(nil, "bb", 1, false))
	if bytes.HasPrefix(encoded[0], leading) || !bytes.HasPrefix(encoded[1], leading) {
		t.Errorf("%x does not select the keys of length 2", leading)
	}
	if got := plan.StoredName(c); c.Name() != "shortlex" || got != `keyby "shortlex" struct{Length int64; Text string}` {
		t.Errorf("%s is stored as %s", c.Name(), got)
	}
	if plan.Of(c) != nil || plan.Under(c) != plan.Of(must(codec.Key[image]())) {
		t.Error("the plan is not reported as that of the image")
	}

	refused(t, func() (codec.Codec[string], error) { return codec.KeyBy("nil", to, nil) }, "nil function")
	refused(t, func() (codec.Codec[int], error) {
		return codec.KeyBy("boxed", func(n int) *int { return &n }, func(p *int) int { return *p })
	}, "boxed", "*int")
}

// retainer keeps the argument of UnmarshalBinary, as careless types do.
type retainer struct{ b []byte }

func (r retainer) MarshalBinary() ([]byte, error)  { return r.b, nil }
func (r *retainer) UnmarshalBinary(b []byte) error { r.b = b; return nil }

func roundTrip[T any](t *testing.T, c codec.Codec[T], v T, want string) {
	t.Helper()
	encoded := must(c.Append([]byte(">"), v))
	if string(encoded) != ">"+want || !plan.Unordered(c) {
		t.Errorf("%s: encoded %q, unordered %v", c.Name(), encoded, plan.Unordered(c))
	}
	got, err := c.Decode(encoded[1:])
	if clear(encoded); err != nil || !deepEqual(got, v) {
		t.Errorf("%s: %v came back as %v, %v", c.Name(), v, got, err)
	}
}

func TestJSON(t *testing.T) {
	roundTrip(t, codec.JSON[map[string][]int](), map[string][]int{"a": {1}}, `{"a":[1]}`)
	roundTrip(t, codec.JSON[*int](), nil, "null")
	if got, err := codec.JSON[float64]().Append([]byte("kept"), math.NaN()); err == nil || string(got) != "kept" {
		t.Errorf("Append(NaN) = %q, %v", got, err)
	}
	if _, err := codec.JSON[int]().Decode([]byte("{")); !errors.Is(err, fault.ErrDecode) {
		t.Errorf("Decode({): %v", err)
	}
}

func TestBinary(t *testing.T) {
	u := must(url.Parse("https://example.com/a"))
	roundTrip(t, codec.Binary[*url.URL](), u, u.String())
	roundTrip(t, codec.Binary[url.URL](), *u, u.String())
	roundTrip(t, codec.Binary[retainer](), retainer{[]byte("abc")}, "abc")
	if _, err := codec.Binary[*url.URL]().Append(nil, nil); err == nil {
		t.Error("a nil pointer was encoded")
	}
	if _, err := codec.Binary[time.Time]().Decode(nil); !errors.Is(err, fault.ErrDecode) {
		t.Errorf("Decode(nil): %v", err)
	}
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, fault.ErrType) {
			t.Errorf("Binary[int] panicked with %v", err)
		}
	}()
	codec.Binary[int]()
}

func TestWrapperIsAUsersCodec(t *testing.T) {
	inner := must(codec.Key[uint64]())
	wrapper := struct{ codec.Codec[uint64] }{inner}
	if plan.Of(inner) == nil || plan.StoredName(inner) != "key uint64" || plan.Unordered(inner) {
		t.Error("the default codec is not recognized")
	}
	if got := plan.StoredName(wrapper); plan.Of(wrapper) != nil || got != `codec "key uint64"` {
		t.Errorf("the wrapper passes for a default codec, stored as %s", got)
	}
}
