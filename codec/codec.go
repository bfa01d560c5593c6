// Package codec turns keys and values into bytes and back.
//
// Maps work out their default codecs themselves, so most programs never import
// this package. Use it to order keys in another way ([KeyBy]), to store values
// that hold pointers, maps or interfaces ([JSON], [Binary]), or to write a
// [Codec] of your own.
//
// The default codecs take booleans, integers, floats, strings, []byte,
// [time.Time], [net/netip.Addr], [net/netip.Prefix], types defined from these,
// and structs and arrays of them, unexported fields included. Values may also
// hold other slices. Two field tags are understood:
//
//	bbtree:"desc"  reverses the field's order in a key
//	bbtree:"-"     leaves the field out of a value
package codec

import (
	"reflect"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/plan"
)

// A Codec encodes and decodes values of type T. A map orders its keys by
// [bytes.Compare] of their encodings, and equal encodings are one key.
//
// The methods are called concurrently, and must keep none of their arguments.
type Codec[T any] interface {
	// Append adds the encoding of v to dst and returns the longer slice.
	Append(dst []byte, v T) ([]byte, error)
	// Decode returns the value that all of src encodes. The value must not
	// share memory with src.
	Decode(src []byte) (T, error)
	// Name identifies the encoding. Files store it and check it on reopening,
	// so change it whenever the bytes change their meaning.
	Name() string
}

// Key returns the default key codec for T, whose encodings compare as the keys
// do: numbers as by [cmp.Compare], so -0 is 0 and all NaNs are one key, the
// least; strings by their bytes; times by instant, decoding in UTC; addresses
// as by their Compare methods; structs and arrays part by part.
//
// If T has no such encoding, the error wraps bbtree.ErrType and names the field.
func Key[T any]() (Codec[T], error) { return fromPlan[T](plan.ForKey(reflect.TypeFor[T]())) }

// Value returns the default value codec for T. It is exact, except that empty
// slices decode as nil and that a time keeps only its instant and zone offset.
//
// If T has no such encoding, the error wraps bbtree.ErrType and names the field.
func Value[T any]() (Codec[T], error) { return fromPlan[T](plan.ForValue(reflect.TypeFor[T]())) }

func fromPlan[T any](p *plan.Plan, err error) (Codec[T], error) {
	if err != nil {
		return nil, err
	}
	return &planned[T]{plan.Origin{Plan: p, Stored: p.Name}}, nil
}

// planned runs a plan that was compiled for T, which makes its pointers sound.
type planned[T any] struct{ plan.Origin }

func (c *planned[T]) Name() string { return c.Plan.Name }

func (c *planned[T]) Append(dst []byte, v T) ([]byte, error) {
	return c.Plan.Append(dst, unsafe.Pointer(&v))
}

func (c *planned[T]) Decode(src []byte) (T, error) { return decode[T](c.Plan, src) }

func decode[T any](p *plan.Plan, src []byte) (T, error) {
	var v, zero T
	if err := p.Decode(src, unsafe.Pointer(&v)); err != nil {
		return zero, err
	}
	return v, nil
}
