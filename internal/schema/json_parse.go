package schema

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// FromJSON is the inverse of AppendJSON: it adds to dst the encoding of a JSON
// value. An object must have exactly the struct's fields, in any order. Numbers
// may also be given as strings.
func (s *Schema) FromJSON(dst []byte, v rawjson.Value) ([]byte, error) {
	switch {
	case s.name.Family == syntax.JSON:
		return appendCompact(dst, []byte(v))
	case s.root == nil:
		raw, ok := fromHex(v)
		if !ok {
			return dst, fmt.Errorf("%s takes a string of pairs of hex digits, not %.40q", s, v)
		}
		return append(dst, raw...), nil
	}
	out, err := s.root.fromJSON(dst, v, 0)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func fromHex(v rawjson.Value) (raw []byte, ok bool) {
	if !v.IsString() {
		return nil, false
	}
	digits, textErr := v.Text()
	raw, err := hex.DecodeString(digits)
	return raw, textErr == nil && err == nil
}

func (n *node) fromJSON(dst []byte, v rawjson.Value, depth int) ([]byte, error) {
	switch {
	case n.Kind.Number() && v.IsNumber(), n.Kind == syntax.Bool && v.IsBool():
		return n.parseScalar(dst, string(v))
	case n.scalar() && v.IsString():
		text, err := v.Text()
		if err != nil {
			return nil, err
		}
		return n.parseScalar(dst, text)
	case n.freeText() && v.IsObject():
		if raw, ok := fromHexObject(v); ok {
			return n.parseScalar(dst, string(raw))
		}
	case n.Kind == syntax.Struct && v.IsObject():
		return n.fieldsFromJSON(dst, v, depth)
	case n.Kind != syntax.Struct && !n.scalar() && v.IsArray():
		return n.elemsFromJSON(dst, slices.Collect(v.Elements()), depth)
	}
	return nil, fmt.Errorf("the JSON %.40q is not a %v", v, n.Type)
}

// fromHexObject reads {"hex":"…"}.
func fromHexObject(object rawjson.Value) (raw []byte, ok bool) {
	for name, member := range object.Members() {
		if ok || name != "hex" {
			return nil, false
		}
		if raw, ok = fromHex(member); !ok {
			break
		}
	}
	return raw, ok
}

func (n *node) fieldsFromJSON(dst []byte, object rawjson.Value, depth int) (_ []byte, err error) {
	members := append(make([]rawjson.Value, 0, 16), make([]rawjson.Value, len(n.Fields))...) // usually on the stack
	for name, member := range object.Members() {
		i := fieldIndex(n, name)
		if i < 0 {
			return nil, fmt.Errorf("%v has no field %.40q", n.Type, name)
		} else if members[i] != "" {
			return nil, inField(name, errors.New("it is given twice"))
		}
		members[i] = member
	}
	for i, f := range n.Fields {
		if members[i] == "" {
			return nil, inField(f.Name, errors.New("it is missing"))
		}
		if dst, err = n.fields[i].fromJSON(dst, members[i], depth); err != nil {
			return nil, inField(f.Name, err)
		}
	}
	return dst, nil
}

func (n *node) elemsFromJSON(dst []byte, elems []rawjson.Value, depth int) (_ []byte, err error) {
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
