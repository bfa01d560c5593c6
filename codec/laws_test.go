package codec_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	edgeStrings = []string{
		"", "\x00", "\x00\x00", "\x00\x01", "\x01", "\x01\x00", "\x01\x01", "\x01\x02", "\x02", "a", "a\x00",
		"a\x00b", "a\x01", "ab", "b", "\xfd", "\xfe", "\xff", "\xff\x00", "\xff\xff", "0123456\x01", "01234567\x00",
		"\x80\x81\x82\x02\x02\xff\xfe\x7f", strings.Repeat("long", 50), strings.Repeat("long\x00", 50),
	}
	edgeFloats = []float64{
		math.NaN(), math.Float64frombits(0xfff8000000000123), math.Float64frombits(0x7ff0000000000001),
		math.Inf(-1), -math.MaxFloat64, -math.MaxFloat32, -1, -math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat64,
		math.Copysign(0, -1), 0, math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat32, 1, math.MaxFloat64, math.Inf(1),
	}
	edgeTimes = []time.Time{
		{}, time.Time{}.Add(-1), time.Time{}.Add(1), time.Unix(0, 0), time.Unix(-1, 999999999), time.Unix(0, 1),
		time.Date(-5000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(1600, 1, 1, 0, 0, 0, 5, time.FixedZone("LMT", -17762)),
		time.Date(2024, 2, 29, 12, 0, 0, 0, time.FixedZone("", 5*3600+1800)), time.Date(2024, 2, 29, 6, 30, 0, 0, time.UTC),
		time.Date(300000, 1, 1, 0, 0, 0, 0, time.UTC), time.Unix(math.MinInt64, 0), time.Unix(math.MaxInt64, 999999999),
		time.Unix(math.MaxInt64-62135596800, 0),
	}
	edgeAddrs = append(convert([]string{
		"0.0.0.0", "0.0.0.1", "10.0.0.0", "10.0.0.9", "255.255.255.255", "::", "::%a", "::1", "::ffff:10.0.0.9", "fe80::1",
		"fe80::1%\x00", "fe80::1%eth0", "fe80::1%eth00", "fe80::2", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
	}, netip.MustParseAddr), netip.Addr{})
)

func edgePrefixes() (all []netip.Prefix) {
	for _, a := range edgeAddrs {
		for _, bits := range []int{-1, 0, 8, 32, 128} {
			all = append(all, netip.PrefixFrom(a, bits))
		}
	}
	return all
}

func convert[A, B any](in []A, f func(A) B) (out []B) {
	for _, a := range in {
		out = append(out, f(a))
	}
	return out
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

func edgeIntegers[T integer]() (all []T) {
	for _, shift := range []int{0, 7, 8, 15, 16, 31, 32, 63} {
		x := uint64(1) << shift
		all = append(all, T(x-1), T(x), T(-x))
	}
	return all
}

// checkCodec checks that c appends, round-trips, copies, and refuses or else
// reproduces every truncation and extension. It returns the encodings.
func checkCodec[T any](t *testing.T, c codec.Codec[T], values []T, same func(a, b T) bool) [][]byte {
	t.Helper()
	return convert(values, func(v T) []byte {
		encoded := must(c.Append(nil, v))
		if got := must(c.Append([]byte("kept"), v)); string(got) != "kept"+string(encoded) {
			t.Fatalf("%s: Append(kept, %v) = %q", c.Name(), v, got)
		}
		scratch := bytes.Clone(encoded)
		got, err := c.Decode(scratch)
		clear(scratch)
		if err != nil || !same(got, v) {
			t.Fatalf("%s: %#v came back as %#v, %v", c.Name(), v, got, err)
		}
		longer := append(bytes.Clone(encoded), 0)
		for n := range len(longer) + 1 {
			got, err := c.Decode(longer[:n:n])
			if err == nil && !bytes.Equal(must(c.Append(nil, got)), longer[:n]) || err != nil && !errors.Is(err, fault.ErrDecode) {
				t.Fatalf("%s: Decode(%x) = %v, %v", c.Name(), longer[:n], got, err)
			}
		}
		return encoded
	})
}

func checkOrder[T any](t *testing.T, keys []T, compare func(a, b T) int) {
	t.Helper()
	c := must(codec.Key[T]())
	encoded := checkCodec(t, c, keys, func(a, b T) bool { return compare(a, b) == 0 })
	for i, a := range keys {
		for j, b := range keys {
			if got, want := bytes.Compare(encoded[i], encoded[j]), compare(a, b); got != want {
				t.Fatalf("%s: %#v and %#v compare as %d, want %d", c.Name(), a, b, got, want)
			}
		}
	}
}

type ascending[T any] struct {
	first T
	next  uint8
}

type descending[T any] struct {
	first T `bbtree:"desc"`
	next  uint8
}

type twiceReversed[T any] struct {
	inner descending[T] `bbtree:"desc"`
}

type reversedArray[T any] struct {
	pair [2]T `bbtree:"desc"`
}

// checkKeys checks the keys alone and in every position that changes their bytes.
func checkKeys[T any](t *testing.T, keys []T, compare func(a, b T) int) {
	t.Helper()
	var up []ascending[T]
	var down []descending[T]
	var twice []twiceReversed[T]
	var arrays []reversedArray[T]
	for i, k := range keys {
		for _, next := range []uint8{0, 1, 255} {
			up = append(up, ascending[T]{k, next})
			down = append(down, descending[T]{k, next})
			twice = append(twice, twiceReversed[T]{descending[T]{k, next}})
			arrays = append(arrays, reversedArray[T]{[2]T{k, keys[(i+int(next))%len(keys)]}})
		}
	}
	compareDown := func(a, b descending[T]) int { return cmp.Or(compare(b.first, a.first), cmp.Compare(a.next, b.next)) }
	checkOrder(t, keys, compare)
	checkOrder(t, up, func(a, b ascending[T]) int { return cmp.Or(compare(a.first, b.first), cmp.Compare(a.next, b.next)) })
	checkOrder(t, down, compareDown)
	checkOrder(t, twice, func(a, b twiceReversed[T]) int { return compareDown(b.inner, a.inner) })
	checkOrder(t, arrays, func(a, b reversedArray[T]) int { return slices.CompareFunc(b.pair[:], a.pair[:], compare) })
}

// checkValues checks the values alone, in a struct, in an array and in a slice.
func checkValues[T any](t *testing.T, values []T, same func(a, b T) bool) {
	t.Helper()
	checkCodec(t, must(codec.Value[T]()), values, same)
	checkCodec(t, must(codec.Value[descending[T]]()),
		convert(values, func(v T) descending[T] { return descending[T]{v, 7} }),
		func(a, b descending[T]) bool { return same(a.first, b.first) && a.next == b.next })
	checkCodec(t, must(codec.Value[[2]T]()),
		convert(values, func(v T) [2]T { return [2]T{v, values[0]} }),
		func(a, b [2]T) bool { return same(a[0], b[0]) && same(a[1], b[1]) })
	checkCodec(t, must(codec.Value[[]T]()), [][]T{nil, {}, values[:1], values},
		func(a, b []T) bool { return slices.EqualFunc(a, b, same) })
}

func equal[T comparable](a, b T) bool { return a == b }

func checkIntegers[T integer](t *testing.T) {
	t.Helper()
	checkKeys(t, edgeIntegers[T](), cmp.Compare[T])
	checkValues(t, edgeIntegers[T](), equal[T])
}

func TestIntegers(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkIntegers[int], checkIntegers[int8], checkIntegers[int16], checkIntegers[int32], checkIntegers[int64],
		checkIntegers[uint], checkIntegers[uint8], checkIntegers[uint16], checkIntegers[uint32], checkIntegers[uint64],
		checkIntegers[uintptr], checkIntegers[time.Duration],
	} {
		check(t)
	}
}

func TestBools(t *testing.T) {
	rank := map[bool]int{true: 1}
	checkKeys(t, []bool{false, true}, func(a, b bool) int { return rank[a] - rank[b] })
	checkValues(t, []bool{false, true}, equal)
}

func TestFloats(t *testing.T) {
	narrow := append(convert(edgeFloats, func(x float64) float32 { return float32(x) }), math.Float32frombits(0xff800001))
	checkKeys(t, edgeFloats, cmp.Compare)
	checkKeys(t, narrow, cmp.Compare)
	checkValues(t, edgeFloats, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	checkValues(t, narrow, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) })
}

func TestText(t *testing.T) {
	type name string
	type blob []byte
	names := convert(edgeStrings, func(s string) name { return name(s) })
	blobs := append(convert(edgeStrings, func(s string) blob { return blob(s) }), nil)
	arrays := convert(edgeStrings, func(s string) [3]byte { return [3]byte([]byte(s + "\x00\x00\x00")) })
	checkKeys(t, names, cmp.Compare)
	checkKeys(t, blobs, func(a, b blob) int { return bytes.Compare(a, b) })
	checkKeys(t, arrays, func(a, b [3]byte) int { return bytes.Compare(a[:], b[:]) })
	checkValues(t, names, equal)
	checkValues(t, blobs, func(a, b blob) bool { return bytes.Equal(a, b) })
	checkValues(t, arrays, equal)
}

func TestTimes(t *testing.T) {
	type stamp time.Time
	checkKeys(t, edgeTimes, time.Time.Compare)
	checkOrder(t, convert(edgeTimes, func(v time.Time) stamp { return stamp(v) }),
		func(a, b stamp) int { return time.Time(a).Compare(time.Time(b)) })
	checkValues(t, append(edgeTimes, time.Now()), func(a, b time.Time) bool {
		_, offsetA := a.Zone()
		_, offsetB := b.Zone()
		return a.Equal(b) && offsetA == offsetB
	})

	keys, values := must(codec.Key[time.Time]()), must(codec.Value[time.Time]())
	for _, v := range edgeTimes {
		if got := must(keys.Decode(must(keys.Append(nil, v)))); got != v.UTC() {
			t.Errorf("the key %v came back as %#v", v, got)
		}
	}
	if got := must(values.Decode(must(values.Append(nil, time.Time{})))); got != (time.Time{}) {
		t.Errorf("the zero time came back as %#v", got)
	}
}

func TestAddresses(t *testing.T) {
	checkKeys(t, edgeAddrs, netip.Addr.Compare)
	checkKeys(t, edgePrefixes(), netip.Prefix.Compare)
	checkValues(t, edgeAddrs, equal)
	checkValues(t, edgePrefixes(), equal)
}

func TestEmptyTypes(t *testing.T) {
	type hollow struct {
		A struct{}
		B [0]string
		C [9]struct{}
		_ int
	}
	checkKeys(t, []hollow{{}}, func(hollow, hollow) int { return 0 })
	checkValues(t, []hollow{{}, {}, {}}, equal)
	checkValues(t, []struct{}{{}, {}}, equal)
}

type tree struct {
	Name string
	Kids []tree
	Grid [][2]tree
}

type nest []nest

func deepEqual[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func TestRecursiveValues(t *testing.T) {
	leaf := tree{Name: "leaf"}
	checkValues(t, []tree{{}, {"root", []tree{leaf, {Kids: []tree{leaf}}}, [][2]tree{{leaf, {}}}}}, deepEqual)
	checkValues(t, []nest{nil, {nil, {nil}}}, deepEqual)
}

func TestDescendingStringThenAscendingInt(t *testing.T) {
	type key struct {
		S string `bbtree:"desc"`
		N int
	}
	var inOrder []key
	for _, s := range []string{"b", "ab", "a\x00", "a", ""} {
		inOrder = append(inOrder, key{s, -1}, key{s, 1})
	}
	checkOrder(t, inOrder, func(a, b key) int { return cmp.Compare(slices.Index(inOrder, a), slices.Index(inOrder, b)) })
}
