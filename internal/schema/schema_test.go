package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// encode returns what a file holds of v: its codec's schema, and its bytes.
func encode[T any](build func() (codec.Codec[T], error), v T) (*Schema, []byte) {
	c := must(build())
	return must(Parse(plan.StoredName(c))), must(c.Append(nil, v))
}

func wantError(t *testing.T, err error, mention string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), mention) {
		t.Errorf("got the error %v, want one that mentions %q", err, mention)
	}
}

func TestTypesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		" int ":                                 "key int64",
		"[4]uint8":                              "key [4]byte",
		"[ ] uint8":                             "key []byte",
		"struct { X, Y rune desc; desc uint; }": "key struct{X int32 desc; Y int32 desc; desc uint64}",
		"struct{é time.Time; b netip.Prefix}":   "key struct{é time; b ipprefix}",
		"key string":                            "key string",
		`codec "key string"`:                    `codec "key string"`,
		`keyby "a \"b\"" [2]int`:                `keyby "a \"b\"" [2]int64`,
	} {
		if s, err := ParseKey(text); err != nil || s.Name() != want {
			t.Errorf("ParseKey(%q) = %v, %v; want %s", text, s, err, want)
		}
	}
	for _, text := range []string{"json", "binary", "[]^1", "struct{A []struct{B ^3; C [2]^3}}", "struct{}"} {
		if s, err := ParseValue(text); err != nil || s.String() != text {
			t.Errorf("ParseValue(%q) = %v, %v", text, s, err)
		}
	}
}

func TestBadTypes(t *testing.T) {
	for name, mention := range map[string]string{
		"":                                   "no family",
		"json x":                             "the end of the name",
		"codec x":                            "quoted name",
		"value":                              "expected a type",
		"value int33":                        `found "int33"`,
		"value int int":                      "the end of the type",
		"value struct{A int":                 "; or }",
		"value struct{A int; A int}":         "a new field name",
		"value struct{A, B [2]int}":          "one name for each",
		"value struct{A int desc}":           "only to keys",
		"value struct{A ^1}":                 "by way of a slice",
		"value []^2":                         "enclosing type",
		"value [-1]int":                      "a number",
		"value [99999][99999]int":            "more than",
		"key []int":                          "cannot hold a slice",
		"value " + strings.Repeat("[]", 999): "levels of nesting",
	} {
		_, err := Parse(name)
		if wantError(t, err, mention); !errors.Is(err, fault.ErrType) {
			t.Errorf("Parse(%.30q): %v", name, err)
		}
	}
	_, err := ParseKey("json")
	wantError(t, err, "cannot encode keys")
}

func TestColumns(t *testing.T) {
	type row struct {
		ID   [3]byte
		Pos  [2]struct{ X int16 }
		None struct{}
		At   time.Time
	}
	type varying struct {
		OK   bool
		Text string
		Tags []string
		N    float32
	}
	check := func(s *Schema, encoded []byte, want string) {
		t.Helper()
		var got []string
		for _, c := range s.Columns() {
			size := c.Width
			if size < 0 {
				size = must(c.Size(encoded))
				if _, err := c.Size(encoded[:size-1]); !errors.Is(err, fault.ErrDecode) {
					t.Errorf("%s, cut short: %v", c.Name, err)
				}
			}
			encoded = encoded[size:]
			got = append(got, fmt.Sprintf("%s:%d=%d", c.Name, c.Width, size))
		}
		if strings.Join(got, ", ") != want || len(encoded) > 0 {
			t.Errorf("%v has the columns\n%s, and %d more bytes; want\n%s", s, strings.Join(got, ", "), len(encoded), want)
		}
	}
	s, encoded := encode(codec.Value, row{})
	check(s, encoded, "ID:3=3, Pos[0].X:2=2, Pos[1].X:2=2, At.seconds:8=8, At.nanos:4=4, At.offset:4=4")
	if s.Width() != len(encoded) {
		t.Errorf("Width = %d, want %d", s.Width(), len(encoded))
	}
	s, encoded = encode(codec.Key, int32(-1))
	check(s, encoded, ":4=4")
	s, encoded = encode(codec.Value, varying{Text: "abc", Tags: []string{"d", ""}})
	check(s, encoded, "OK:1=1, Text:-1=4, Tags:-1=4, N:4=4")
	if s.Width() != -1 || s.Least() != 7 {
		t.Errorf("Width = %d and Least = %d, want -1 and 7", s.Width(), s.Least())
	}
	check(must(Parse("json")), nil, "")
}
