package codec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
)

type outcome struct {
	Name string
	Err  error
}

// A label can be written and not read.
type label struct{ N int }

func (l label) MarshalText() ([]byte, error) { return fmt.Append(nil, "label ", l.N), nil }

// A level writes numbers as text, and reads only one of them.
type level int

func (l level) MarshalText() ([]byte, error) { return fmt.Append(nil, "level ", int(l)), nil }

func (l *level) UnmarshalText(text []byte) error {
	if string(text) != "level 1" {
		return errors.New("no such level")
	}
	*l = 1
	return nil
}

// A word is written as a number, and expects to read text.
type word int

func (*word) UnmarshalText([]byte) error { return nil }

// A message reads its own interface.
type message struct{ Err error }

func (m message) MarshalJSON() ([]byte, error) { return json.Marshal(m.Err.Error()) }

func (m *message) UnmarshalJSON(b []byte) error {
	m.Err = errors.New(strings.Trim(string(b), `"`))
	return nil
}

// A scribbler decodes in place.
type scribbler struct{}

func (scribbler) MarshalBinary() ([]byte, error)  { return []byte("abc"), nil }
func (*scribbler) UnmarshalBinary(b []byte) error { clear(b); return nil }

func refusesValue[T any](t *testing.T, build func() codec.Codec[T], v T, mention string) {
	t.Helper()
	got, err := build().Append([]byte("kept"), v)
	if string(got) != "kept" || !errors.Is(err, fault.ErrType) || errors.Is(err, fault.ErrDecode) || !strings.Contains(err.Error(), mention) {
		t.Errorf("%T: Append = %.40q, %v; want ErrType that mentions %q", v, got, err, mention)
	}
}

func TestJSONRefusesWhatWouldNotDecode(t *testing.T) {
	type hidden struct{ N int }
	type chain struct {
		Next *chain
		Err  error
	}
	type open struct {
		N    int
		Rest map[string]string `json:",embed"`
	}
	bad := outcome{"a", io.EOF}
	refusesValue(t, codec.JSON, bad, "Err")
	refusesValue(t, codec.JSON, io.EOF, "error")
	refusesValue(t, codec.JSON, map[string][][1]*outcome{"a": {{&bad}}}, "Err")
	refusesValue(t, codec.JSON, struct{ outcome }{bad}, "Err")
	refusesValue(t, codec.JSON, chain{Next: &chain{Err: io.EOF}}, "Err")
	refusesValue(t, codec.JSON, struct {
		Err error `json:"-,"` //nolint:staticcheck // a field named "-" is not skipped
	}{io.EOF}, "error")
	refusesValue(t, codec.JSON, struct{ *hidden }{&hidden{1}}, "hidden")
	refusesValue(t, codec.JSON, []label{{1}}, "label")
	refusesValue(t, codec.JSON, map[label]int{{1}: 1}, "label")
	refusesValue(t, codec.JSON, map[level]int{2: 1}, "no such level")
	refusesValue(t, codec.JSON, level(2), "no such level")
	refusesValue(t, codec.JSON, word(1), "word")
	refusesValue(t, codec.JSON, []any{json.Number("1e999")}, "1e999")
	refusesValue(t, codec.JSON, struct{ *big.Int }{big.NewInt(1)}, "nil pointer")
	refusesValue(t, codec.JSON, open{Rest: map[string]string{"N": "text"}}, "int")
}

func TestJSONAcceptsWhatDecodes(t *testing.T) {
	type hidden struct{ N int }
	roundTrip(t, codec.JSON[outcome](), outcome{Name: "a"}, `{"Name":"a","Err":null}`)
	roundTrip(t, codec.JSON[struct{ *hidden }](), struct{ *hidden }{}, `{}`)
	roundTrip(t, codec.JSON[map[label]int](), map[label]int{}, `{}`)
	roundTrip(t, codec.JSON[level](), 1, `"level 1"`)
	roundTrip(t, codec.JSON[[]any](), []any{1.5, "a"}, `[1.5,"a"]`)
	roundTrip(t, codec.JSON[message](), message{errors.New("EOF")}, `"EOF"`)
}

func TestBinaryRefusesWhatWouldNotDecode(t *testing.T) {
	refusesValue(t, codec.Binary, url.URL{Scheme: "http", Host: "a b"}, "parse")
	refusesValue(t, codec.Binary, &url.URL{Scheme: "http", Host: "a b"}, "parse")
	refusesValue(t, codec.Binary, struct{ *time.Time }{new(time.Unix(1, 0))}, "nil pointer")
	roundTrip(t, codec.Binary[scribbler](), scribbler{}, "abc")
}
