package view

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/page"
)

// A Coder encodes keys or values. A default codec is a concrete plan, and its
// simplest shapes are handled in line; only a custom one is an interface, which
// makes whatever it is given escape.
type Coder[T any] struct {
	Name  string // as files store it
	Width int    // of every encoding, or -1

	shape     plan.Shape
	flat      bool       // see plan.Flat
	immutable bool       // no copy of a value can change another
	flip      int64      // turns an integer key into its word
	plan      *plan.Plan // nil if custom
	image     *plan.Plan // whose bytes the encodings are, if that is known
	custom    codec.Codec[T]
	role      string
}

func (c *Coder[T]) isInteger() bool { return c.shape == plan.Unsigned || c.shape == plan.Signed }

func (c *Coder[T]) isText() bool { return c.shape == plan.String || c.shape == plan.Bytes }

// lends reports whether a value's own bytes are its encoding.
func (c *Coder[T]) lends() bool { return c.shape == plan.Memory || c.isText() }

// lend returns those bytes.
func (c *Coder[T]) lend(v *T) []byte {
	if unsafe.Sizeof(*v) >= unsafe.Sizeof("") && c.shape != plan.Memory {
		return textOf(v)
	}
	return memoryOf(v)
}

// liesInPlace reports whether a value can be loaded from its encoding in a fixed
// leaf, by loadValue.
func (c *Coder[T]) liesInPlace() bool {
	return c.shape == plan.Memory || mayBePadded[T]() && c.plan != nil && c.plan.Padded && !page.IsWide(c.Width)
}

// stride returns the width of a direct map's values, as a constant if it can.
func (m *Map[K, V]) stride() uintptr {
	if mayBePadded[V]() {
		return uintptr(m.codecs.Values.Width)
	}
	return unsafe.Sizeof(*new(V))
}

// encode returns v's encoding, which may be v's own memory.
func (c *Coder[T]) encode(v *T, b *buffer) ([]byte, error) {
	if c.lends() {
		return c.lend(v), nil
	}
	return c.encodeOther(v, b)
}

func (c *Coder[T]) encodeOther(v *T, b *buffer) (encoded []byte, err error) {
	switch {
	case c.isInteger():
		return entry.AppendWord(b.short[:0], wordOf(v, c.flip), c.Width), nil
	case c.custom == nil && 0 <= c.Width && c.Width <= len(b.short):
		return c.plan.Append(b.short[:0], unsafe.Pointer(v))
	}
	space := b.space()
	grown, err := c.Append(space, v)
	switch {
	case cap(grown) <= cap(space):
	case c.custom == nil:
		b.keep(grown)
	default: // it may have returned memory that is not ours to reuse
		b.keep(make([]byte, 0, len(grown)))
	}
	return grown, err
}

// Append adds v's encoding to dst.
func (c *Coder[T]) Append(dst []byte, v *T) (encoded []byte, err error) {
	if c.custom == nil {
		encoded, err = c.plan.Append(dst, unsafe.Pointer(v))
	} else {
		encoded, err = c.custom.Append(dst, *v)
	}
	if err != nil {
		return nil, fmt.Errorf("bbtree: encoding a %s: %w", c.role, err)
	}
	return encoded, nil
}

// decode returns the caller's own copy of what src encodes, and leaves src as it is.
func (c *Coder[T]) decode(src []byte) (v T, err error) {
	if !c.scribbles() {
		return c.consume(src)
	}
	var b buffer
	v, err = c.consume(b.keep(append(b.space(), src...)))
	b.release()
	return v, err
}

// scribbles reports whether the codec is a user's, which may decode in place.
func (c *Coder[T]) scribbles() bool { return c.image == nil }

// consume is decode for a src that is of no further use.
func (c *Coder[T]) consume(src []byte) (v T, err error) {
	switch {
	case c.custom != nil:
		v, err = c.custom.Decode(src)
	case c.decodePlain(&v, src):
	default:
		err = c.plan.Decode(src, unsafe.Pointer(&v))
	}
	if err != nil {
		var none T
		return none, c.decodeError(err)
	}
	return v, nil
}

// isPlain reports whether the codec's values are text or flat.
func (c *Coder[T]) isPlain() bool { return c.flat || c.isText() }

// decodePlain sets v and returns true, if the codec is plain and src well formed.
// It keeps src on the stack, and is safe though src is changing.
func (c *Coder[T]) decodePlain(v *T, src []byte) bool {
	switch {
	case c.isText():
		setText(v, c.shape, plan.Clone(src))
	case !c.flat || len(src) != c.Width:
		return false
	case c.shape == plan.Memory:
		*v = loadFrom[T](src)
	case c.isInteger():
		setWord(v, entry.Word(src), c.flip)
	default:
		return c.plan.DecodeRun(src, unsafe.Pointer(v), 1)
	}
	return true
}

func (c *Coder[T]) decodeError(cause error) error {
	if errors.Is(cause, fault.ErrDecode) {
		return cause
	}
	return fmt.Errorf("%w a %s: %w", fault.ErrDecode, c.role, cause)
}

// Must panics with err, unless it is nil.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

func (c *Coder[T]) mustDecode(src []byte) T {
	v, err := c.decode(src)
	Must(err)
	return v
}

func (c *Coder[T]) mustConsume(src []byte) T {
	v, err := c.consume(src)
	Must(err)
	return v
}
