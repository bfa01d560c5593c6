package fuzz

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
)

func defaultCodec[T any](t testing.TB, build func() (codec.Codec[T], error)) codec.Codec[T] {
	t.Helper()
	c, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// encodeAndDecode returns v's encoding and what that decodes to.
func encodeAndDecode[T any](t testing.TB, c codec.Codec[T], v T) ([]byte, T) {
	t.Helper()
	encoded, err := c.Append(nil, v)
	if err != nil {
		t.Fatalf("Append(%v): %v", v, err)
	}
	decoded, err := c.Decode(encoded)
	if err != nil {
		t.Fatalf("Decode(%x): %v", encoded, err)
	}
	return encoded, decoded
}

func checkKeyLaws[T any](t *testing.T, a, b T, compare func(a, b T) int) {
	t.Helper()
	type sandwich struct {
		Up   T
		Down T `bbtree:"desc"`
		Last bool
	}
	compareSandwiches := func(x, y sandwich) int { return cmp.Or(compare(x.Up, y.Up), compare(y.Down, x.Down)) }
	checkKeyOrder(t, a, b, compare)
	checkKeyOrder(t, sandwich{a, b, true}, sandwich{b, a, true}, compareSandwiches)
	checkKeyOrder(t, sandwich{a, b, true}, sandwich{a, a, true}, compareSandwiches)
}

func checkKeyOrder[T any](t *testing.T, a, b T, compare func(a, b T) int) {
	t.Helper()
	c := defaultCodec(t, codec.Key[T])
	bytesA, backA := encodeAndDecode(t, c, a)
	bytesB, backB := encodeAndDecode(t, c, b)
	if bytes.Compare(bytesA, bytesB) != compare(a, b) || compare(a, backA) != 0 || compare(b, backB) != 0 {
		t.Fatalf("%#v and %#v encode as %x and %x, and decode as %#v and %#v", a, b, bytesA, bytesB, backA, backB)
	}
}

// addrFromText takes an address from the start of s, and a zone from the rest.
func addrFromText(s string) netip.Addr {
	a, _ := netip.AddrFromSlice([]byte(s[:min(len(s), 16)]))
	return a.WithZone(s[min(len(s), 16):])
}

func FuzzCodecOrder(f *testing.F) {
	f.Add("a", "a\x00", uint64(0), uint64(1<<63))
	f.Add("\x0a\x00\x00\x01", "0123456789abcdefzone", uint64(8), uint64(0x7ff8000000000001))
	f.Fuzz(func(t *testing.T, s1, s2 string, x1, x2 uint64) {
		a1, a2 := addrFromText(s1), addrFromText(s2)
		checkKeyLaws(t, s1, s2, strings.Compare)
		checkKeyLaws(t, x1, x2, cmp.Compare)
		checkKeyLaws(t, int(x1), int(x2), cmp.Compare)
		checkKeyLaws(t, int16(x1), int16(x2), cmp.Compare)
		checkKeyLaws(t, math.Float64frombits(x1), math.Float64frombits(x2), cmp.Compare)
		checkKeyLaws(t, math.Float32frombits(uint32(x1)), math.Float32frombits(uint32(x2)), cmp.Compare)
		checkKeyLaws(t, time.Unix(int64(x1), int64(x2%1e9)), time.Unix(int64(x2), int64(len(s1))), time.Time.Compare)
		checkKeyLaws(t, a1, a2, netip.Addr.Compare)
		checkKeyLaws(t, netip.PrefixFrom(a1, int(uint8(x1))), netip.PrefixFrom(a2, int(uint8(x2))), netip.Prefix.Compare)
	})
}

type codecRecord struct {
	OK     bool
	N      int
	Words  []string
	Addr   netip.Addr
	Prefix netip.Prefix
	Marks  []struct{}
	Kids   []codecRecord
}

type codecKey struct {
	Text   []byte `bbtree:"desc"`
	Ratio  float32
	At     time.Time    `bbtree:"desc"`
	Prefix netip.Prefix `bbtree:"desc"`
	Tail   [2]string
}

func FuzzCodecRoundTrip(f *testing.F) {
	f.Add("some words here", int64(-1), true)
	f.Add("0123456789abcdef\x00 \xff", int64(64), false)
	c := defaultCodec(f, codec.Value[codecRecord])
	f.Fuzz(func(t *testing.T, s string, n int64, ok bool) {
		a := addrFromText(s)
		v := codecRecord{ok, int(n), strings.Split(s, " "), a, netip.PrefixFrom(a, int(uint8(n))), make([]struct{}, 1+n&0xff), nil}
		v.Kids = []codecRecord{v, {}}
		encoded, back := encodeAndDecode(t, c, v)
		if !reflect.DeepEqual(back, v) {
			t.Fatalf("%#v came back as %#v", v, back)
		}
		checkHostileBytes(t, c, encoded)
	})
}

// checkHostileBytes checks that only a value's one encoding decodes, and that
// the codec's schema, which has no Go type to go by, agrees.
func checkHostileBytes[T any](t *testing.T, c codec.Codec[T], data []byte) {
	t.Helper()
	v, err := c.Decode(data)
	if err == nil {
		if again, _ := encodeAndDecode(t, c, v); !bytes.Equal(again, data) {
			t.Fatalf("%s: %x decodes to %v, which encodes as %x", c.Name(), data, v, again)
		}
	} else if !errors.Is(err, fault.ErrDecode) {
		t.Fatalf("%s: Decode(%x): %v", c.Name(), data, err)
	}
	s, parseErr := schema.Parse(c.Name())
	if parseErr != nil {
		t.Fatal(parseErr)
	}
	if valid := checkSchemaForms(t, s, data); valid != (err == nil) {
		t.Fatalf("%s: the schema finds %x valid: %v; the codec says %v", c.Name(), data, valid, err)
	}
}

func fromJSON(s *schema.Schema, text []byte) ([]byte, error) {
	v, err := rawjson.Parse(text)
	if err != nil {
		return nil, err
	}
	return s.FromJSON(nil, v)
}

// checkSchemaForms reports whether data is valid, and if so checks that it
// survives JSON and text.
func checkSchemaForms(t *testing.T, s *schema.Schema, data []byte) bool {
	t.Helper()
	line, jsonErr := s.AppendJSON(nil, data)
	fields, textErr := s.Text(data)
	if errors.Is(jsonErr, fault.ErrDecode) && errors.Is(textErr, fault.ErrDecode) {
		return false
	}
	if jsonErr != nil || textErr != nil || !json.Valid(line) {
		t.Fatalf("%v: %x is %s, %v in JSON, and %q, %v in text", s, data, line, jsonErr, fields, textErr)
	}
	if back, err := fromJSON(s, line); err != nil || !bytes.Equal(back, data) {
		t.Fatalf("%v: %x is %s, which gives %x, %v", s, data, line, back, err)
	}
	if back, err := s.FromText(nil, fields); err != nil || !bytes.Equal(back, data) {
		t.Fatalf("%v: %x is %q, which gives %x, %v", s, data, fields, back, err)
	}
	if strings.ContainsFunc(string(line)+strings.Join(fields, ""), func(r rune) bool { return !strconv.IsPrint(r) }) {
		t.Fatalf("%v: %q or %q is not printable", s, line, fields)
	}
	return true
}

func FuzzCodecHostileBytes(f *testing.F) {
	keys, records := defaultCodec(f, codec.Key[codecKey]), defaultCodec(f, codec.Value[codecRecord])
	times, floats := defaultCodec(f, codec.Value[time.Time]), defaultCodec(f, codec.Value[[]float32])
	texts, addrs := defaultCodec(f, codec.Value[string]), defaultCodec(f, codec.Key[netip.Addr])
	key, _ := encodeAndDecode(f, keys, codecKey{Text: []byte{0, 1}, Prefix: netip.MustParsePrefix("10.0.0.9/8")})
	record, _ := encodeAndDecode(f, records, codecRecord{Words: []string{"a"}, Kids: make([]codecRecord, 2)})
	for _, seed := range [][]byte{key, record, make([]byte, 16), {1, 1, 0, 0x80, 0xff}, []byte("\x060123456789abcdefz\x00"), []byte(`"=\n"`)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkHostileBytes(t, keys, data)
		checkHostileBytes(t, records, data)
		checkHostileBytes(t, times, data)
		checkHostileBytes(t, floats, data)
		checkHostileBytes(t, texts, data)
		checkHostileBytes(t, addrs, data)
	})
}

func FuzzCodecSchema(f *testing.F) {
	f.Add("key struct{A, B int8 desc; C [1]byte}", "key int8", []byte{1, 2, 3})
	f.Add("value struct{A string; K []^2}", "value struct{N time; A string; K []^2}", []byte{1, 'a', 1, 0, 0})
	f.Add("value [][2]struct{}", "value [][2]struct{X ipprefix}", []byte{1, 0})
	f.Add("value struct{A []float64; B string}", `keyby "x" ipaddr`, []byte(`{"A":["NaN",-0],"B":{"hex":"ff"}}`))
	f.Add(`codec "x"`, "json", []byte(`"00"`))
	f.Fuzz(func(t *testing.T, stored, wanted string, data []byte) {
		s, err := schema.Parse(stored)
		if err != nil || s.Name() == "json" { // whose spacing is not kept
			return
		}
		if again, err := schema.Parse(s.Name()); err != nil || again.Name() != s.Name() {
			t.Fatalf("%q is written %q, which reads as %v, %v", stored, s.Name(), again, err)
		}
		if encoded, err := fromJSON(s, data); err == nil && !checkSchemaForms(t, s, encoded) {
			t.Fatalf("%v: %s gave the invalid %x", s, data, encoded)
		}
		valid := checkSchemaForms(t, s, data)
		converter, _ := schema.Match(stored, wanted)
		if converter == nil {
			return
		}
		converted, err := converter.Append(nil, data)
		if !valid || errors.Is(err, fault.ErrTooLarge) || len(converted) > 1<<12 {
			return
		}
		if to, _ := schema.Parse(wanted); err != nil || !checkSchemaForms(t, to, converted) {
			t.Fatalf("%x as %s became %x, %v as %s", data, stored, converted, err, wanted)
		}
	})
}
