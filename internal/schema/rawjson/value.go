// Package rawjson takes JSON apart, and writes its strings, without the changes
// that encoding/json makes in silence: that package drops a repeated member, and
// replaces whatever is not Unicode.
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Value is the text of one valid JSON value, with no space around it.
type Value string

// ErrUnfinished reports text that is only the start of a value.
var ErrUnfinished = errors.New("the text ends early")

// Parse checks that text is one value.
func Parse(text []byte) (Value, error) {
	if json.Valid(text) {
		return Value(bytes.TrimSpace(text)), nil
	}
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
	if err == nil {
		return "", fmt.Errorf("%.40q goes on after one JSON value", text)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrUnfinished
	}
	return "", fmt.Errorf("%.40q is not JSON: %w", text, err)
}

// IsObject reports whether v has Members.
func (v Value) IsObject() bool { return v[0] == '{' }

// IsArray reports whether v has Elements.
func (v Value) IsArray() bool { return v[0] == '[' }

// IsString reports whether v has Text.
func (v Value) IsString() bool { return v[0] == '"' }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v[0] == '-' || '0' <= v[0] && v[0] <= '9' }

// IsBool reports whether v is true or false.
func (v Value) IsBool() bool { return v[0] == 't' || v[0] == 'f' }

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for element, rest := v[1:].next(); element != "" && yield(element); {
			element, rest = rest.next()
		}
	}
}

// Members yields the names and values of an object. A name that is not Unicode
// comes as it was written.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for quoted, rest := v[1:].next(); quoted != ""; quoted, rest = rest.next() {
			name, err := quoted.Text()
			if err != nil {
				name = string(quoted)
			}
			var member Value
			if member, rest = rest.next(); !yield(name, member) {
				return
			}
		}
	}
}

// next cuts the first value, if any is left, from the rest of an array or object.
func (v Value) next() (first, rest Value) {
	for v[0] <= ' ' || v[0] == ',' || v[0] == ':' {
		v = v[1:]
	}
	end := 0
	for depth := 0; ; end++ {
		switch c := v[end]; c {
		case '"':
			end += v[end:].closingQuote()
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return v[:end], v[end:]
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return v[:end], v[end:]
			}
		}
	}
}

// closingQuote returns where the string that v starts with ends.
func (v Value) closingQuote() int {
	end := 1
	for ; v[end] != '"'; end++ {
		if v[end] == '\\' {
			end++
		}
	}
	return end
}

// Text returns what a string holds.
func (v Value) Text() (string, error) {
	const wayOut = `write other bytes as {"hex":"…"}`
	if !utf8.ValidString(string(v)) {
		return "", errors.New("the JSON is not UTF-8; " + wayOut)
	}
	if !strings.Contains(string(v), `\`) {
		return string(v[1 : len(v)-1]), nil
	}
	if half := v.loneSurrogate(); half != "" {
		return "", fmt.Errorf("%s is half a surrogate pair, and no character; %s", half, wayOut)
	}
	var text string
	err := json.Unmarshal([]byte(v), &text)
	return text, err
}

// loneSurrogate returns the first escape in a string that lacks its other half.
func (v Value) loneSurrogate() Value {
	for i := 0; i < len(v); i++ {
		switch unit := v[i:].escapedUnit(); {
		case v[i] != '\\':
		case !utf16.IsSurrogate(unit):
			i++
		case utf16.DecodeRune(unit, v[i+escapeSize:].escapedUnit()) == utf8.RuneError:
			return v[i : i+escapeSize]
		default:
			i += 2*escapeSize - 1
		}
	}
	return ""
}

const escapeSize = len(`\u0000`)

// escapedUnit returns the number of the \u escape that v starts with, or else 0.
func (v Value) escapedUnit() rune {
	if !strings.HasPrefix(string(v), `\u`) {
		return 0
	}
	unit, _ := strconv.ParseUint(string(v[2:escapeSize]), 16, 16) // Parse has checked it
	return rune(unit)
}
