package schema

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// standIn returns a Go type that encodes as t does. It returns nil for an array
// or slice of anything but leaves, which may be recursive or vast.
func standIn(t *syntax.Type) reflect.Type {
	switch {
	case t.Kind.Leaf():
		return forms[t.Kind].standIn
	case t.Kind == syntax.Array && t.Elem.Kind.Leaf():
		return reflect.ArrayOf(t.Len, standIn(t.Elem))
	case t.Kind == syntax.Slice && t.Elem.Kind.Leaf():
		return reflect.SliceOf(standIn(t.Elem))
	case t.Kind != syntax.Struct:
		return nil
	}
	fields := make([]reflect.StructField, len(t.Fields))
	for i, f := range t.Fields {
		if fields[i] = (reflect.StructField{Name: fmt.Sprint("F", i), Type: standIn(f.Type)}); fields[i].Type == nil {
			return nil
		}
		if f.Desc {
			fields[i].Tag = `bbtree:"desc"`
		}
	}
	return reflect.StructOf(fields)
}

func planFor(t reflect.Type, key bool) (*plan.Plan, error) {
	if key {
		return plan.ForKey(t)
	}
	return plan.ForValue(t)
}

// Validator returns a function that tells whether bytes decode, or nil if any
// would. They are known to be width bytes, unless that is -1. The function is not
// for concurrent use.
//
// Where it can, it runs the plan that a program would, which is faster than
// making text.
func (s *Schema) Validator(width int) func(encoded []byte) error {
	const largest = 4096 // a stand-in is cleared for every entry
	var text []byte
	asText := func(encoded []byte) (err error) {
		text, err = s.AppendJSON(text[:0], encoded)
		return err
	}
	switch {
	case s.name.Family == syntax.JSON, s.Least() > largest:
		return asText
	case s.root == nil:
		return nil
	}
	t := standIn(s.Type())
	if t == nil {
		return asText
	}
	p, err := planFor(t, s.root.key)
	switch {
	case err != nil:
		return asText
	case p.Shape != plan.General && p.Width == width, p.Shape == plan.String:
		return nil
	}
	target := reflect.New(t)
	anyBytes, value := p.Shape != plan.General, target.Elem()
	return func(encoded []byte) error {
		if anyBytes && len(encoded) == p.Width {
			return nil
		}
		value.SetZero()
		if err := p.Decode(encoded, target.UnsafePointer()); err != nil {
			return cmp.Or(asText(encoded), err) // which has the stored names of the fields
		}
		return nil
	}
}
