package schema

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// AppendJSON adds to dst one line of JSON for an encoded key or value. Structs
// are objects; arrays and slices are arrays; booleans and finite numbers are
// themselves, with every digit. Other leaves are strings, as in AppendText, but
// text that is not UTF-8 is {"hex":"…"}. What codec.JSON wrote is passed on, and
// the bytes of an unknown codec are a string of hex digits.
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

func appendCompact(dst, text []byte) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	if err := json.Compact(buf, text); err != nil {
		return dst, err
	}
	return buf.Bytes(), nil
}

func (n *node) toJSON(dst, src []byte, depth int) (out, rest []byte, err error) {
	switch {
	case n.Kind == syntax.Bool || n.Kind.Number():
		if out, rest, err = n.formatScalar(dst, src); n.Kind.Float() && bytes.ContainsAny(out[len(dst):], "NI") {
			out = rawjson.AppendString(dst, string(out[len(dst):])) // a NaN or an infinity
		}
		return out, rest, err
	case n.scalar():
		return n.toJSONString(dst, src)
	case n.Kind == syntax.Struct:
		dst = append(dst, '{')
		for i, f := range n.Fields {
			dst = append(append(append(separate(dst, i), '"'), f.Name...), `":`...) // names need no escapes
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

func (n *node) toJSONString(dst, src []byte) (out, rest []byte, err error) {
	out, rest, err = n.formatScalar(append(dst, '"'), src)
	switch text := out[len(dst)+1:]; {
	case plain(text):
		out = append(out, '"')
	case utf8.Valid(text):
		out = rawjson.AppendString(dst, string(text))
	default:
		out = fmt.Appendf(dst, `{"hex":"%x"}`, string(text))
	}
	return out, rest, err
}

func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}
