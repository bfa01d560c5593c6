package rawjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// decode builds what encoding/json would, from v's parts.
func decode(v Value) (decoded any, err error) {
	switch {
	case v.IsString():
		return v.Text()
	case v.IsNumber():
		return json.Number(v), nil
	case v.IsBool():
		return v == "true", nil
	case v.IsArray():
		elements := []any{}
		for element := range v.Elements() {
			if decoded, err = decode(element); err != nil {
				return nil, err
			}
			elements = append(elements, decoded)
		}
		return elements, nil
	case v.IsObject():
		members := map[string]any{}
		for name, member := range v.Members() {
			if strings.HasPrefix(name, `"`) {
				return nil, ErrUnfinished // perhaps not Unicode
			}
			if members[name], err = decode(member); err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return nil, nil
}

func FuzzPartsAreThoseOfEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` { } `, `-1e9`, `[ 1 ,true,null ,"" ]`, "{\"a\"\t:\r\n[{\"]\":\"}\"},[[ ]]] , \"\\u0062\":\"\\\\\"}", `["\",\\\""]`,
		`"\ud83d\ude00\ufffd\\ud800"`, `{"a":1,"a":2}`, `[1`, `1 2`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := Parse(text)
		if (err == nil) != json.Valid(text) {
			t.Fatalf("Parse(%q): %v", text, err)
		} else if err != nil {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got, err := decode(v); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%q has the parts %#v, want %#v", text, got, want)
		}
	})
}

func TestOnlyUnicodeIsText(t *testing.T) {
	for v, refused := range map[Value]bool{
		`"\ud83d\ude00"`: false, `"\\ud800 \ufffd"`: false, `"\\\\"`: false,
		`"caf\udce9"`: true, `"\uD83D"`: true, `"\ud83d\n"`: true, `"\ude00\ud83d"`: true, `"\\\ud800"`: true, "\"\xff\"": true,
	} {
		if text, err := v.Text(); (err != nil) != refused {
			t.Errorf("%s gives %q, %v", v, text, err)
		}
	}
}
