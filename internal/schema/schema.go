// Package schema works on encoded keys and values given only the stored name of
// their codec, without the Go types of the program that wrote them. It compares
// names, converts values that have gained fields, translates encodings to JSON
// and text and back, and lists their columns.
//
// An encoding is its leaves' encodings end to end. This package walks the
// structure and leaves the leaves to package plan.
package schema

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Schema is a parsed codec name. It is immutable.
type Schema struct {
	name  syntax.Name
	root  *node // nil unless the bytes are a default encoding
	cells []cell
}

// Parse reads a name that plan.StoredName made. An error wraps fault.ErrType.
func Parse(stored string) (*Schema, error) {
	name, err := syntax.ParseName(stored)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", fault.ErrType, err)
	}
	s := &Schema{name: name}
	if name.Type != nil {
		b := builder{key: name.Family != syntax.Value, slices: map[*syntax.Type]*node{}}
		if s.root, err = b.build(name.Type, false, true); err != nil {
			return nil, fmt.Errorf("%w: %w", fault.ErrType, err)
		}
		s.cells = s.root.appendCells(nil, "")
	}
	return s, nil
}

// ParseKey reads a key type as a person writes it, such as
// struct{A int; B string desc}. It also takes the stored name of a key codec.
func ParseKey(text string) (*Schema, error) {
	s, err := parseAs(syntax.Key, text)
	if err == nil && (s.name.Family == syntax.JSON || s.name.Family == syntax.Binary) {
		return nil, fmt.Errorf("%w: %s cannot encode keys", fault.ErrType, s.name.Family)
	}
	return s, err
}

// ParseValue is ParseKey for values, which may also be json or binary.
func ParseValue(text string) (*Schema, error) { return parseAs(syntax.Value, text) }

func parseAs(role syntax.Family, text string) (*Schema, error) {
	if !syntax.IsName(text) {
		text = string(role) + " " + text
	}
	return Parse(text)
}

// Name returns the name as files store it.
func (s *Schema) Name() string { return s.name.String() }

// String returns the bare type of a default codec, and the name of any other.
func (s *Schema) String() string {
	if s.name.Family == syntax.Key || s.name.Family == syntax.Value {
		return s.name.Type.String()
	}
	return s.Name()
}

// Type returns what the bytes encode, or nil if they are not a default encoding.
func (s *Schema) Type() *syntax.Type { return s.name.Type }

// Width returns the size of every encoding, or -1 if it varies or is unknown.
func (s *Schema) Width() int {
	if s.root == nil || s.root.variable {
		return -1
	}
	return s.root.least
}

// A node is a type together with how it is encoded.
type node struct {
	*syntax.Type
	leaf
	key      bool
	desc     bool
	elem     *node
	fields   []*node // beside Type.Fields
	least    int     // the fewest bytes that an encoding takes
	variable bool    // some take more
}

type builder struct {
	key    bool
	slices map[*syntax.Type]*node // so that recursive types end
}

var errHuge = fmt.Errorf("the type takes more than %d bytes", entry.MaxValue)

func (b *builder) build(t *syntax.Type, desc, whole bool) (_ *node, err error) {
	n := &node{Type: t, key: b.key, desc: desc}
	switch t.Kind {
	case syntax.Struct:
		return n, b.buildFields(n)
	case syntax.Array:
		if n.elem, err = b.build(t.Elem, desc, false); err != nil {
			return nil, err
		}
		if n.elem.least > 0 && t.Len > entry.MaxValue/n.elem.least {
			return nil, errHuge
		}
		n.least, n.variable = t.Len*n.elem.least, t.Len > 0 && n.elem.variable
	case syntax.Slice:
		if b.key {
			return nil, errors.New("a key cannot hold a slice other than []byte")
		}
		if built := b.slices[t]; built != nil {
			return built, nil
		}
		b.slices[t] = n
		n.least, n.variable = 1, true
		n.elem, err = b.build(t.Elem, desc, false)
	default:
		n.leaf, err = newLeaf(t.Kind, b.key, desc, whole)
		if err == nil {
			n.least, n.variable = n.plan.Least(), n.plan.Width < 0
		}
	}
	return n, err
}

func (b *builder) buildFields(n *node) error {
	for _, f := range n.Fields {
		if f.Desc && !b.key {
			return fmt.Errorf("field %s: desc applies only to keys", f.Name)
		}
		field, err := b.build(f.Type, n.desc != f.Desc, false)
		if err != nil {
			return err
		}
		if n.least += field.least; n.least > entry.MaxValue {
			return errHuge
		}
		n.variable = n.variable || field.variable
		n.fields = append(n.fields, field)
	}
	return nil
}

// join returns the path of a field.
func join(path, field string) string {
	if path == "" {
		return field
	}
	return path + "." + field
}
