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
//
// A value that would not decode again, such as one with a non-nil error in a
// field, is refused with an error that wraps bbtree.ErrType. To find out, the
// codec decodes what it has encoded, but only if T has parts that can fail so:
// chiefly interfaces, and types with marshaling methods of their own.
func JSON[T any]() Codec[T] {
	return newMarshaled(syntax.JSON, jsonMayNotDecode(reflect.TypeFor[T]()),
		func(v *T) ([]byte, error) { return json.Marshal(v) },
		func(src []byte, v *T) error { return json.Unmarshal(src, v) })
}

// Binary returns a value codec that uses the MarshalBinary and UnmarshalBinary
// methods of *T, or of T if it is a pointer, which must then not be nil. It
// panics with an error that wraps bbtree.ErrType if the methods are missing.
// Maps refuse it as a key codec.
//
// The codec decodes what it has encoded, and refuses a value that does not
// decode with an error that wraps bbtree.ErrType.
func Binary[T any]() Codec[T] {
	t := reflect.TypeFor[T]()
	risky := !methodsAgree(t)
	switch methods := reflect.TypeFor[binaryMethods](); {
	case reflect.PointerTo(t).Implements(methods):
		return newMarshaled(syntax.Binary, risky,
			func(v *T) ([]byte, error) { return any(v).(binaryMethods).MarshalBinary() },
			func(src []byte, v *T) error { return any(v).(binaryMethods).UnmarshalBinary(src) })
	case t.Kind() == reflect.Pointer && t.Implements(methods):
		return newMarshaled(syntax.Binary, risky, marshalPointer[T], unmarshalPointer[T])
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
	risky     bool // some values may encode and not decode
	marshal   func(*T) ([]byte, error)
	unmarshal func([]byte, *T) error
}

func newMarshaled[T any](family syntax.Family, risky bool, marshal func(*T) ([]byte, error), unmarshal func([]byte, *T) error) Codec[T] {
	return &marshaled[T]{plan.Origin{Stored: string(family), Unordered: true}, risky, marshal, unmarshal}
}

func (c *marshaled[T]) Name() string { return c.Stored }

func (c *marshaled[T]) Append(dst []byte, v T) ([]byte, error) {
	b, err := c.marshal(&v)
	if err != nil {
		return dst, err
	}
	if c.risky {
		if err := c.tryDecoding(b); err != nil {
			return dst, fmt.Errorf("%w: this %v would not decode from %s: %w", fault.ErrType, reflect.TypeFor[T](), c.Stored, err)
		}
	}
	return append(dst, b...), nil
}

// tryDecoding returns what would keep a reader from decoding src.
func (c *marshaled[T]) tryDecoding(src []byte) (err error) {
	// A method promoted from an embedded pointer or interface finds it nil.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	_, err = c.unmarshalCopy(src)
	return err
}

func (c *marshaled[T]) Decode(src []byte) (T, error) {
	v, err := c.unmarshalCopy(src)
	if err != nil {
		var zero T
		return zero, fmt.Errorf("%w: %v from %s: %w", fault.ErrDecode, reflect.TypeFor[T](), c.Stored, err)
	}
	return v, nil
}

// unmarshalCopy keeps src from the unmarshal methods. They often keep or change
// their argument, and src may be about to be stored, reused or unmapped.
func (c *marshaled[T]) unmarshalCopy(src []byte) (v T, err error) {
	err = c.unmarshal(bytes.Clone(src), &v)
	return v, err
}
