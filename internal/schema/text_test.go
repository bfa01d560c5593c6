package schema

import (
	"bytes"
	"errors"
	"math"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
)

func checkForms(t *testing.T, s *Schema, encoded []byte, wantJSON string, wantText ...string) {
	t.Helper()
	if got, err := s.AppendJSON(nil, encoded); err != nil || string(got) != wantJSON {
		t.Errorf("%v: JSON is %s, %v; want %s", s, got, err, wantJSON)
	}
	if got, err := s.Text(encoded); err != nil || !slices.Equal(got, wantText) || len(s.Header()) != len(got) {
		t.Errorf("%v: text is %q under %q, %v; want %q", s, got, s.Header(), err, wantText)
	}
	if got, err := s.FromJSON(nil, must(rawjson.Parse([]byte(wantJSON)))); err != nil || !bytes.Equal(got, encoded) {
		t.Errorf("%v: FromJSON(%s) = %x, %v; want %x", s, wantJSON, got, err, encoded)
	}
	if got, err := s.FromText(nil, wantText); err != nil || !bytes.Equal(got, encoded) {
		t.Errorf("%v: FromText(%q) = %x, %v; want %x", s, wantText, got, err, encoded)
	}
}

func checkValue[T any](t *testing.T, v T, wantJSON string, wantText ...string) {
	t.Helper()
	s, encoded := encode(codec.Value, v)
	checkForms(t, s, encoded, wantJSON, wantText...)
}

func TestLeafForms(t *testing.T) {
	checkValue(t, true, "true", "true")
	checkValue(t, uint64(math.MaxUint64), "18446744073709551615", "18446744073709551615")
	checkValue(t, int8(-128), "-128", "-128")
	checkValue(t, float32(0.1), "0.1", "0.1")
	checkValue(t, 1e6, "1000000", "1000000")
	checkValue(t, 5e-324, "5e-324", "5e-324")
	checkValue(t, math.Copysign(0, -1), "-0", "-0")
	checkValue(t, math.Inf(1), `"Inf"`, "Inf")
	checkValue(t, math.Inf(-1), `"-Inf"`, "-Inf")
	checkValue(t, math.NaN(), `"NaN"`, "NaN")
	checkValue(t, math.Float32frombits(0xff800001), `"NaN:ff800001"`, "NaN:ff800001")

	checkValue(t, "", `""`, "")
	checkValue(t, `é <a\b>`, `"é <a\\b>"`, `é <a\b>`)
	checkValue(t, `"said"`, `"\"said\""`, `"said"`)
	checkValue(t, `"a\n"`, `"\"a\\n\""`, `"\"a\\n\""`)
	checkValue(t, "a\n\x1b\u202e\U000e0001", `"a\n\u001b\u202e\udb40\udc01"`, `"a\n\x1b\u202e\U000e0001"`)
	checkValue(t, " =1+1", `" =1+1"`, `" =1+1"`)
	checkValue(t, []byte{0xff, 'a'}, `{"hex":"ff61"}`, `"\xffa"`)
	checkValue(t, [2]byte{0xab, 1}, `"ab01"`, "ab01")

	for text, v := range map[string]time.Time{
		"0001-01-01T00:00:00Z":                {},
		"2024-02-29T12:00:00.000000005+05:30": time.Date(2024, 2, 29, 12, 0, 0, 5, time.FixedZone("", 19800)),
		"unix:253402300800:0:0":               time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC),
		"unix:-1:2:-17762":                    time.Unix(-1, 2).In(time.FixedZone("", -17762)),
	} {
		checkValue(t, v, `"`+text+`"`, text)
	}
	checkValue(t, netip.Addr{}, `""`, "")
	checkValue(t, netip.MustParseAddr("::ffff:1.2.3.4%\n"), `"::ffff:1.2.3.4%\n"`, `"::ffff:1.2.3.4%\n"`)
	checkValue(t, netip.Prefix{}, `""`, "")
	checkValue(t, netip.MustParsePrefix("10.0.0.9/8"), `"10.0.0.9/8"`, "10.0.0.9/8")
	checkValue(t, netip.PrefixFrom(netip.IPv6Loopback(), 200), `"::1/invalid"`, "::1/invalid")
}

type place struct {
	Site string `bbtree:"desc"`
	Pos  struct {
		X  int16
		ID [1]byte
	} `bbtree:"desc"`
	Pair [2]string
}

func TestCompositeForms(t *testing.T) {
	type tree struct {
		N    int
		Kids []tree
	}
	checkValue(t, struct{}{}, "{}")
	checkValue(t, make([]struct{}, 2), "[{},{}]", "[{},{}]")
	checkValue(t, tree{1, []tree{{N: 2}}}, `{"N":1,"Kids":[{"N":2,"Kids":[]}]}`, "1", `[{"N":2,"Kids":[]}]`)

	k := place{Site: "a\x00", Pair: [2]string{"b", ""}}
	k.Pos.X, k.Pos.ID[0] = -3, 7
	s, encoded := encode(codec.Key, k)
	checkForms(t, s, encoded, `{"Site":"a\u0000","Pos":{"X":-3,"ID":"07"},"Pair":["b",""]}`, `"a\x00"`, "-3", "07", `["b",""]`)
	if got := strings.Join(s.Header(), " "); got != "Site Pos.X Pos.ID Pair" {
		t.Errorf("the header is %s", got)
	}
	longer := append(encoded, 0)
	for n := range len(longer) + 1 {
		_, jsonErr := s.AppendJSON(nil, longer[:n:n])
		_, textErr := s.Text(longer[:n:n])
		if n != len(encoded) && (!errors.Is(jsonErr, fault.ErrDecode) || !errors.Is(textErr, fault.ErrDecode)) {
			t.Errorf("%d of %d bytes: %v and %v", n, len(encoded), jsonErr, textErr)
		}
	}
}

func TestOtherCodecsForms(t *testing.T) {
	checkForms(t, must(Parse(`codec "x"`)), []byte{0, 0xff}, `"00ff"`, "00ff")
	checkForms(t, must(Parse("binary")), nil, `""`, "")
	checkForms(t, must(Parse("json")), []byte(`{"a":[1]}`), `{"a":[1]}`, `{"a":[1]}`)
	checkForms(t, must(Parse("json")), []byte(`"a\n"`), `"a\n"`, `"\"a\\n\""`)
	checkForms(t, must(Parse(`keyby "x" int8`)), []byte{0x81}, "1", "1")
}

func TestPrefixFromText(t *testing.T) {
	s, encoded := encode(codec.Key, place{Site: "ab"})
	for _, c := range []struct {
		fields       []string
		prefix, want bool
	}{
		{nil, false, true}, {[]string{"ab"}, false, true}, {[]string{"a"}, false, false}, {[]string{"a"}, true, true},
		{[]string{"ab", "0"}, true, true}, {[]string{"ab", "1"}, true, false}, {[]string{"a", "0"}, true, false},
	} {
		if got := bytes.HasPrefix(encoded, must(s.PrefixFromText(nil, c.fields, c.prefix))); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	_, err := s.PrefixFromText(nil, make([]string, 5), false)
	wantError(t, err, "takes 4 fields, not 5")
}

func TestOtherSpellings(t *testing.T) {
	for _, c := range [][3]string{
		{"uint16", "1200.0", "1200"},
		{"int8", `"-7.00"`, "-7"},
		{"time", `"2024-01-31 10:00:00.5+01:00"`, `"2024-01-31T10:00:00.5+01:00"`},
		{"time", `"2024/01/31"`, `"2024-01-31T00:00:00Z"`},
	} {
		s := must(ParseValue(c[0]))
		if got := must(s.AppendJSON(nil, must(s.FromJSON(nil, rawjson.Value(c[1]))))); string(got) != c[2] {
			t.Errorf("%s is read as %s, want %s", c[1], got, c[2])
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range [][3]string{
		{"uint8", "256", "out of range"},
		{"int64", "1.5", "not a valid int64"},
		{"float32", "1e39", "out of range"},
		{"float64", `"NaN:1"`, "not the bits of a NaN"},
		{"string", "1", "not a string"},
		{"string", "null", "not a string"},
		{"string", "\"\xff\"", "not UTF-8"},
		{"string", `{"hex":"f"}`, "not a string"},
		{"string", `"a" "b"`, "goes on"},
		{"[2]byte", `"ab"`, "4 hex digits"},
		{"[2]int8", "[1]", "2 elements, not 1"},
		{"time", `"yesterday"`, "2006-01-02"},
		{"struct{A struct{B int8}}", `{"A":{}}`, "field A.B: it is missing"},
		{"struct{A int8}", `{"A":1,"a":2}`, `no field "a"`},
		{"struct{A int8}", `{"A":1,"A":2}`, "field A: it is given twice"},
		{"string", `{"hex":"00","hex":"01"}`, "not a string"},
		{"string", `"caf\udce9"`, "half a surrogate pair"},
		{"struct{A int8}", `{`, "not JSON"},
		{"[]^1", strings.Repeat("[", 1002) + strings.Repeat("]", 1002), "1000 deep"},
		{"binary", "null", "hex digits"},
		{"binary", `"xy"`, "hex digits"},
		{"json", "{", "ends early"},
	} {
		got := []byte("kept")
		v, err := rawjson.Parse([]byte(c[1]))
		if err == nil {
			got, err = must(ParseValue(c[0])).FromJSON(got, v)
		}
		if wantError(t, err, c[2]); string(got) != "kept" {
			t.Errorf("%s from %s left %q", c[0], c[1], got)
		}
	}
	_, err := must(ParseKey("struct{A int8; B bool}")).FromText(nil, []string{"1", "maybe"})
	wantError(t, err, `field B: "maybe" is not a valid bool`)
}
