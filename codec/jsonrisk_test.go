package codec

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"
)

// decodesUnchecked checks that T pays for no check, and that v needed none.
func decodesUnchecked[T any](t *testing.T, v T) {
	t.Helper()
	if jsonMayNotDecode(reflect.TypeFor[T]()) {
		t.Errorf("%T is checked", v)
	}
	c := JSON[T]()
	if encoded, err := c.Append(nil, v); err == nil {
		if _, err := c.Decode(encoded); err != nil {
			t.Error(err)
		}
	}
}

func TestSafeTypesAreNotChecked(t *testing.T) {
	type inner struct{ N int }
	type Exported struct{ M int }
	type chain struct{ Next *chain }
	type record struct {
		inner
		*Exported
		error
		Skipped error `json:"-"`
		private error
		ID      int64       `json:"id,string,omitempty"`
		Text    *string     `json:",string"`
		Number  json.Number `json:",string"`
		At      *time.Time  `json:",omitzero"`
		Wait    time.Duration
		Raw     json.RawMessage
	}
	decodesUnchecked(t, record{Exported: &Exported{}, private: errors.ErrUnsupported, ID: 1, Text: new("null"), Number: "1e999", At: new(time.Now()), Raw: []byte("1e999")})
	decodesUnchecked(t, map[string]map[int8][]byte{"\xff": {-1: {0}}, "\xfe": nil})
	decodesUnchecked(t, time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC))
	decodesUnchecked(t, time.Unix(0, 0).In(time.FixedZone("", 25*3600)))

	var deep *chain
	for depth := range 10_002 { // past the decoder's limit
		deep = &chain{deep}
		if depth >= 9_998 {
			decodesUnchecked(t, deep)
		}
	}
}
