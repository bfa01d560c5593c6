package schema

import (
	"bytes"
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
)

func TestSameNames(t *testing.T) {
	for _, name := range []string{"key uint64", "value struct{A string}", "json", `codec "x"`} {
		if c, err := Match(name, name); c != nil || err != nil {
			t.Errorf("Match(%s) = %v, %v", name, c, err)
		}
	}
}

func TestRefusedChanges(t *testing.T) {
	for _, c := range [][3]string{
		{"key uint64", "key int64", "stored as key uint64, opened as key int64"},
		{"value uint64", "key uint64", "stored as value uint64"},
		{"value uint64", `codec "value uint64"`, "opened as codec"},
		{`codec "a"`, `codec "b"`, `stored as codec "a"`},
		{"json", "binary", "stored as json"},
		{"nonsense", "json", "nonsense"},
		{`keyby "a" string`, `keyby "b" string`, `keyby "b"`},
		{`keyby "a" struct{A int8}`, `keyby "a" struct{A int16}`, "field A: int8 has become int16"},
		{"key struct{A int8}", "key struct{A int8; B int8}", "field B: it is new"},
		{"key struct{A int8}", "key struct{A int8 desc}", "field A: its desc tag"},
		{"value struct{A int8; B int8}", "value struct{A int8; C int8}", "field B: it has been removed or renamed"},
		{"value struct{A int8; B int8}", "value struct{B int8; A int8}", "field B: it has moved ahead of A"},
		{"value struct{A []struct{B string}}", "value struct{A []struct{B []byte}}", "field A.B: string has become []byte"},
		{"value struct{A [2]int8}", "value struct{A [3]int8}", "field A: [2]int8 has become [3]int8"},
		{"value []^1", "value [][][]int8", "has become int8"},
	} {
		converter, err := Match(c[0], c[1])
		if wantError(t, err, c[2]); converter != nil || !errors.Is(err, fault.ErrType) {
			t.Errorf("Match(%s, %s) = %v, %v", c[0], c[1], converter, err)
		}
	}
}

func checkConversion[Old, New any](t *testing.T, before Old, after New) {
	t.Helper()
	from, old := encode(codec.Value, before)
	to, want := encode(codec.Value, after)
	c := must(Match(from.Name(), to.Name()))
	if got, err := c.Append([]byte(">"), old); err != nil || !bytes.Equal(got[1:], want) {
		t.Errorf("%v to %v: got %x, %v; want %x", from, to, got, err, want)
	}
	longer := append(old, 0)
	for n := range len(longer) + 1 {
		if got, err := c.Append(nil, longer[:n:n]); n != len(old) && (got != nil || !errors.Is(err, fault.ErrDecode)) {
			t.Errorf("%v: %d of %d bytes gave %x, %v", from, n, len(old), got, err)
		}
	}
}

func TestGainedFields(t *testing.T) {
	type oldNode struct {
		Name string
		Kids []oldNode
		Addr [2]netip.Addr
	}
	type newNode struct {
		At     time.Time
		Name   string
		Prefix netip.Prefix
		Kids   []newNode
		Addr   [2]netip.Addr
		Rest   struct {
			A [2]string
			B []float64
			C bool
		}
	}
	addrs := [2]netip.Addr{1: netip.MustParseAddr("fe80::1%x")}
	checkConversion(t,
		oldNode{"root", []oldNode{{Name: "a", Addr: addrs}, {Kids: []oldNode{{Name: "b"}}}}, addrs},
		newNode{Name: "root", Kids: []newNode{{Name: "a", Addr: addrs}, {Kids: []newNode{{Name: "b"}}}}, Addr: addrs})

	type one struct{ A int }
	checkConversion(t, struct{}{}, one{})
	checkConversion(t, [3]struct{}{}, [3]one{})
	checkConversion(t, make([]struct{}, 3), make([]one, 3))
	checkConversion(t, make([]struct{}, 3), make([]struct{ A struct{} }, 3))
}

func TestConversionPastTheLimit(t *testing.T) {
	from, old := encode(codec.Value, make([]struct{}, 1000))
	c := must(Match(from.Name(), "value []struct{A [40000000]byte}"))
	if _, err := c.Append(nil, old); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
}
