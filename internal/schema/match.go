package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// Match compares the stored name of a codec with the one that a program wants.
// It returns nil and nil if they are the same, and a Converter if structs in a
// default value have gained fields. For any other change, the error wraps
// fault.ErrType and names the field.
func Match(stored, wanted string) (*Converter, error) {
	if stored == wanted {
		return nil, nil
	}
	from, err := Parse(stored)
	if err != nil {
		return nil, fmt.Errorf("the stored codec %.200q: %w", stored, err)
	}
	to, err := Parse(wanted)
	if err != nil {
		return nil, err
	}
	if from.root == nil || from.name.Family != to.name.Family || from.name.Label != to.name.Label || from.root.Kind != to.root.Kind {
		return nil, fmt.Errorf("%w: stored as %s, opened as %s", fault.ErrType, from.Name(), to.Name())
	}
	if err := (matcher{}).match(from.root, to.root); err != nil {
		return nil, fmt.Errorf("%w: %w (stored as %s, opened as %s)", fault.ErrType, err, from.Name(), to.Name())
	}
	if from.root.key {
		return nil, nil // two spellings of one type
	}
	return &Converter{from.root, to.root}, nil
}

// A matcher holds the pairs that it has begun to compare, so that recursive
// types end.
type matcher map[[2]*node]bool

func (m matcher) match(from, to *node) error {
	pair := [2]*node{from, to}
	if m[pair] {
		return nil
	}
	m[pair] = true
	switch {
	case from.Kind != to.Kind, from.Len != to.Len:
		return fmt.Errorf("%v has become %v", from.Type, to.Type)
	case from.Kind == syntax.Struct:
		return m.matchFields(from, to)
	case from.Kind.Leaf():
		return nil
	}
	return m.match(from.elem, to.elem)
}

func (m matcher) matchFields(from, to *node) error {
	next := 0
	for i, f := range from.Fields {
		j := fieldIndex(to, f.Name)
		var err error
		switch {
		case j < 0:
			err = errors.New("it has been removed or renamed")
		case j < next:
			err = fmt.Errorf("it has moved ahead of %s", from.Fields[i-1].Name)
		case f.Desc != to.Fields[j].Desc:
			err = errors.New("its desc tag has changed")
		default:
			err = m.match(from.fields[i], to.fields[j])
		}
		if err != nil {
			return inField(f.Name, err)
		}
		next = j + 1
	}
	if to.key {
		for _, f := range to.Fields {
			if fieldIndex(from, f.Name) < 0 {
				return inField(f.Name, errors.New("it is new, and only values may gain fields"))
			}
		}
	}
	return nil
}

func fieldIndex(n *node, name string) int {
	return slices.IndexFunc(n.Fields, func(f syntax.Field) bool { return f.Name == name })
}
