package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// JSON returns a value codec that uses [encoding/json], and so keeps only what
// that package keeps. Maps refuse it as a key codec.
func JSON[T any]() Codec[T] {
	return newMarshaled(syntax.JSON,
		func(v *T) ([]byte, error) { return json.Marshal(v) },
		func(src []byte, v *T) error { return json.Unmarshal(src, v) })
}

// Binary returns a value codec that uses the MarshalBinary and UnmarshalBinary
// methods of *T, or of T if it is a pointer, which must then not be nil. It
// panics with an error that wraps bbtree.ErrType if the methods are missing.
// Maps refuse it as a key codec.
func Binary[T any]() Codec[T] {
	t := reflect.TypeFor[T]()
	switch methods := reflect.TypeFor[binaryMethods](); {
	case reflect.PointerTo(t).Implements(methods):
		return newMarshaled(syntax.Binary,
			func(v *T) ([]byte, error) { return any(v).(binaryMethods).MarshalBinary() },
			func(src []byte, v *T) error { return any(v).(binaryMethods).UnmarshalBinary(src) })
	case t.Kind() == reflect.Pointer && t.Implements(methods):
		return newMarshaled(syntax.Binary, marshalPointer[T], unmarshalPointer[T])
	}
	panic(fmt.Errorf("%w: codec.Binary needs a concrete type with MarshalBinary and UnmarshalBinary methods, not %v", fault.ErrType, t))
}

type binaryMethods interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func marshalPointer[T any](v *T) ([]byte, error) {
	if reflect.ValueOf(*v).IsNil() {
		return nil, fmt.Errorf("codec.Binary cannot encode a nil %T", *v)
	}
	return any(*v).(binaryMethods).MarshalBinary()
}

func unmarshalPointer[T any](src []byte, v *T) error {
	*v = reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	return any(*v).(binaryMethods).UnmarshalBinary(src)
}

type marshaled[T any] struct {
	plan.Origin
	marshal   func(*T) ([]byte, error)
	unmarshal func([]byte, *T) error
}

func newMarshaled[T any](family syntax.Family, marshal func(*T) ([]byte, error), unmarshal func([]byte, *T) error) Codec[T] {
	return &marshaled[T]{plan.Origin{Stored: string(family), Unordered: true}, marshal, unmarshal}
}

func (c *marshaled[T]) Name() string { return c.Stored }

func (c *marshaled[T]) Append(dst []byte, v T) ([]byte, error) {
	b, err := c.marshal(&v)
	if err != nil {
		return dst, err
	}
	return append(dst, b...), nil
}

func (c *marshaled[T]) Decode(src []byte) (T, error) {
	var v, zero T
	// Unmarshal methods often keep their argument, though they should not, and
	// src may lie in memory that is about to be reused or unmapped.
	if err := c.unmarshal(bytes.Clone(src), &v); err != nil {
		return zero, fmt.Errorf("%w: %v from %s: %w", fault.ErrDecode, reflect.TypeFor[T](), c.Stored, err)
	}
	return v, nil
}
