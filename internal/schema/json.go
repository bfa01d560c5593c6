package schema

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// AppendJSON adds to dst one line of JSON for an encoded key or value. Structs
// are objects; arrays and slices are arrays; booleans and finite numbers are
// themselves, with every digit. Other leaves are strings, as in Text, but text
// that is not UTF-8 is {"hex":"…"}. What codec.JSON wrote is passed on, and the
// bytes of an unknown codec are a string of hex digits.
//
// An error wraps fault.ErrDecode.
func (s *Schema) AppendJSON(dst, encoded []byte) ([]byte, error) {
	switch {
	case s.name.Family == syntax.JSON:
		out, err := appendCompact(dst, encoded)
		if err != nil {
			return dst, fmt.Errorf("%w: %w", fault.ErrDecode, err)
		}
		return out, nil
	case s.root == nil:
		return append(hex.AppendEncode(append(dst, '"'), encoded), '"'), nil
	}
	out, rest, err := s.root.toJSON(dst, encoded, 0)
	if err := finish(rest, err); err != nil {
		return dst, err
	}
	return out, nil
}

// FromJSON is the inverse of AppendJSON: it adds to dst the encoding of a JSON
// value. An object must have exactly the struct's fields, in any order. Numbers
// may also be given as strings.
func (s *Schema) FromJSON(dst, text []byte) ([]byte, error) {
	switch {
	case s.name.Family == syntax.JSON:
		return appendCompact(dst, text)
	case s.root == nil:
		var digits *string
		if json.Unmarshal(text, &digits) != nil || digits == nil {
			return dst, fmt.Errorf("%s takes a string of hex digits, not %.40q", s, text)
		}
		return s.FromText(dst, []string{*digits})
	}
	out, err := s.root.fromJSONText(dst, text)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func appendCompact(dst, text []byte) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	if err := json.Compact(buf, text); err != nil {
		return dst, err
	}
	return buf.Bytes(), nil
}

func (n *node) toJSON(dst, src []byte, depth int) (out, rest []byte, err error) {
	switch {
	case n.scalar():
		text, rest, err := n.readScalar(src)
		if n.Kind == syntax.Bool || n.Kind.Number() && finite(text) {
			return append(dst, text...), rest, err
		}
		return appendJSONText(dst, text), rest, err
	case n.Kind == syntax.Struct:
		dst = append(dst, '{')
		for i, f := range n.Fields {
			dst = append(appendJSONText(separate(dst, i), f.Name), ':')
			if dst, src, err = n.fields[i].toJSON(dst, src, depth); err != nil {
				return nil, nil, inField(f.Name, err)
			}
		}
		return append(dst, '}'), src, nil
	}
	count, src, depth, err := n.readElems(src, depth)
	dst = append(dst, '[')
	for i := 0; i < count && err == nil; i++ {
		dst, src, err = n.elem.toJSON(separate(dst, i), src, depth)
	}
	return append(dst, ']'), src, err
}

// finite reports whether the text of a number is neither a NaN nor an infinity.
func finite(number string) bool { return !strings.ContainsAny(number, "NI") }

func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

// appendJSONText differs from encoding/json in keeping bytes that are not UTF-8,
// and in escaping everything that a terminal would not print.
func appendJSONText(dst []byte, text string) []byte {
	if !utf8.ValidString(text) {
		return fmt.Appendf(dst, `{"hex":"%x"}`, text)
	}
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case strconv.IsPrint(r):
			dst = utf8.AppendRune(dst, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
	}
	return append(dst, '"')
}

func (n *node) fromJSONText(dst, text []byte) ([]byte, error) {
	if !utf8.Valid(text) { // encoding/json would replace the bytes in silence
		return nil, errors.New(`the JSON is not UTF-8; write other bytes as {"hex":"…"}`)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, fmt.Errorf("%.40q is not JSON: %w", text, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%.40q goes on after one JSON value", text)
	}
	return n.fromJSON(dst, v, 0)
}

func (n *node) fromJSON(dst []byte, v any, depth int) ([]byte, error) {
	if n.scalar() {
		if text, ok := n.scalarFromJSON(v); ok {
			return n.appendScalar(dst, text)
		}
	} else if object, ok := v.(map[string]any); ok && n.Kind == syntax.Struct {
		return n.fieldsFromJSON(dst, object, depth)
	} else if elems, ok := v.([]any); ok && n.Kind != syntax.Struct {
		return n.elemsFromJSON(dst, elems, depth)
	}
	text, _ := json.Marshal(v) // it came from JSON
	return nil, fmt.Errorf("the JSON %.40q is not a %v", text, n.Type)
}

func (n *node) scalarFromJSON(v any) (text string, ok bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), n.Kind == syntax.Bool
	case json.Number:
		return v.String(), n.Kind.Number()
	case map[string]any:
		digits, isString := v["hex"].(string)
		raw, err := hex.DecodeString(digits)
		return string(raw), isString && len(v) == 1 && err == nil && n.freeText()
	}
	return "", false
}

func (n *node) fieldsFromJSON(dst []byte, object map[string]any, depth int) (_ []byte, err error) {
	for i, f := range n.Fields {
		v, ok := object[f.Name]
		if !ok {
			return nil, inField(f.Name, errors.New("it is missing"))
		}
		if dst, err = n.fields[i].fromJSON(dst, v, depth); err != nil {
			return nil, inField(f.Name, err)
		}
		delete(object, f.Name)
	}
	if len(object) > 0 {
		return nil, fmt.Errorf("%v has no field %.40q", n.Type, slices.Min(slices.Collect(maps.Keys(object))))
	}
	return dst, nil
}

func (n *node) elemsFromJSON(dst []byte, elems []any, depth int) (_ []byte, err error) {
	if n.Kind == syntax.Slice {
		if depth++; len(elems) > 0 && depth > plan.MaxDepth {
			return nil, fmt.Errorf("slices nest more than %d deep", plan.MaxDepth)
		}
	} else if len(elems) != n.Len && len(elems) != n.storedLen() {
		return nil, fmt.Errorf("%v takes %d elements, not %d", n.Type, n.Len, len(elems))
	}
	dst = n.appendCount(dst, len(elems))
	for i := 0; i < len(elems) && err == nil; i++ {
		dst, err = n.elem.fromJSON(dst, elems[i], depth)
	}
	return dst, err
}
