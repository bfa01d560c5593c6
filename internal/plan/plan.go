// Package plan compiles the default codec of a Go type into a flat list of
// steps, and runs them. No step calls through an interface or a func value, so
// the buffers and values that callers pass stay on their stacks.
//
// Each value has one encoding, and Decode accepts no other. docs/codecs.md
// gives the bytes.
package plan

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Shape tells callers when the encoding is simple enough to do in line.
// Append and Decode work for every shape.
type Shape uint8

// The shapes.
const (
	General  Shape = iota
	Unsigned       // an integer key of Width bytes, in memory too: big-endian
	Signed         // the same, with the sign bit flipped
	String         // a string, encoded as itself
	Bytes          // a []byte, encoded as itself
	Memory         // the type's own pointer-free memory; any Width bytes are a value
)

// A Plan is the default key or value codec of one type. It is immutable.
type Plan struct {
	Shape  Shape
	Width  int    // encoded bytes, or -1 if that varies
	Padded bool   // its encoding is its first Width bytes of memory, and the rest is padding
	Name   string // the role and the schema: "key struct{A int64; B string desc}"
	Type   *syntax.Type

	program
	moves     []move // if the type is flat
	size      uintptr
	goType    reflect.Type
	structKey bool
	fields    []field // of a struct key, compiled singly for AppendLeading
}

type field struct {
	name string
	text bool // a string or []byte
	program
}

// ForKey returns the order-preserving plan for t, or an error that wraps
// fault.ErrType.
func ForKey(t reflect.Type) (*Plan, error) { return cached(&keyPlans, syntax.Key, t) }

// ForValue returns the exact plan for t, or an error that wraps fault.ErrType.
func ForValue(t reflect.Type) (*Plan, error) { return cached(&valuePlans, syntax.Value, t) }

var keyPlans, valuePlans sync.Map // reflect.Type to *Plan

func cached(plans *sync.Map, role syntax.Family, t reflect.Type) (*Plan, error) {
	p, ok := plans.Load(t)
	if !ok {
		schema, err := describe(role, t)
		if err != nil {
			return nil, err
		}
		p, _ = plans.LoadOrStore(t, compile(role, schema, t))
	}
	return p.(*Plan), nil
}

// Least returns the fewest bytes that an encoding takes. For a value plan, that
// many zeros encode the zero value.
func (p *Plan) Least() int { return p.least }

// Append adds the encoding of the value at v to dst. It never fails for a key.
func (p *Plan) Append(dst []byte, v unsafe.Pointer) ([]byte, error) {
	if p.Flat() {
		dst = slices.Grow(dst, p.Width)[:len(dst)+p.Width]
		p.putFlat(unsafe.Pointer(unsafe.SliceData(dst[len(dst)-p.Width:])), v)
		return dst, nil
	}
	out, err := p.encode(dst, v, len(dst), 0)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Decode sets the zero value at v from src, copying what it keeps. An error
// wraps fault.ErrDecode and leaves the value partly set.
func (p *Plan) Decode(src []byte, v unsafe.Pointer) error {
	if p.Flat() && p.DecodeRun(src, v, 1) {
		return nil
	}
	rest, err := p.DecodeFirst(src, v)
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("%w: %d bytes are left over after the %v", fault.ErrDecode, len(rest), p.goType)
	}
	return err
}

// DecodeFirst is Decode for a src that may go on after the value.
func (p *Plan) DecodeFirst(src []byte, v unsafe.Pointer) (rest []byte, err error) {
	unclaimed := len(src)
	return p.decode(src, v, &unclaimed, 0)
}

// AppendLeading adds to dst the bytes that start exactly those keys whose first
// fields equal those of the struct at v. With lastAsPrefix the last of them, a
// string or []byte, need only start with v's. Blank fields are not counted.
// An error describes a misuse.
func (p *Plan) AppendLeading(dst []byte, v unsafe.Pointer, fields int, lastAsPrefix bool) ([]byte, error) {
	if err := p.checkLeading(fields, lastAsPrefix); err != nil {
		return dst, err
	}
	for i := range p.fields[:fields] {
		dst, _ = p.fields[i].encode(dst, v, 0, 0) // only values can fail
	}
	if lastAsPrefix {
		dst = dst[:len(dst)-1] // without the terminator
	}
	return dst, nil
}

func (p *Plan) checkLeading(fields int, lastAsPrefix bool) error {
	switch {
	case !p.structKey:
		return fmt.Errorf("leading fields need a struct with the default key codec, not %v encoded as %q", p.goType, p.Name)
	case fields < 0 || fields > len(p.fields):
		return fmt.Errorf("%d leading fields were asked for, and %v has %d", fields, p.goType, len(p.fields))
	case !lastAsPrefix:
		return nil
	case fields == 0:
		return errors.New("matching the last leading field as a prefix needs at least 1 field, not 0")
	}
	if last := &p.fields[fields-1]; !last.text {
		return fmt.Errorf("field %s of %v is not a string or []byte, so it cannot be matched as a prefix", last.name, p.goType)
	}
	return nil
}
