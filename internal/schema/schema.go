// Package schema works on encoded keys and values given only the stored name of
// their codec, without the Go types of the program that wrote them. It compares
// names, converts values that have gained fields, translates encodings to JSON
// and text and back, and lists their columns.
//
// An encoding is its leaves' encodings end to end. This package walks the
// structure and leaves the leaves to package plan.
package schema

import (
	"fmt"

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
		if s.root, err = build(name.Type, name.Family != syntax.Value); err != nil {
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

// Least returns the fewest bytes that an encoding takes, or 0 if that is
// unknown. There are no more Columns than that, or one for a bare string.
func (s *Schema) Least() int {
	if s.root == nil {
		return 0
	}
	return s.root.least
}

// join returns the path of a field.
func join(path, field string) string {
	if path == "" {
		return field
	}
	return path + "." + field
}
