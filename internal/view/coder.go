package view

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
)

// A Coder encodes keys or values. A default codec is a concrete plan, and its
// simplest shapes are handled in line; only a custom one is an interface, which
// makes whatever it is given escape.
type Coder[T any] struct {
	Name  string // as files store it
	Width int    // of every encoding, or -1

	shape  plan.Shape
	flip   int64      // turns an integer key into its word
	plan   *plan.Plan // nil if custom
	image  *plan.Plan // whose bytes the encodings are, if that is known
	custom codec.Codec[T]
	role   string
}

// A buffer holds one encoding, on the stack if it is known to be short.
type buffer struct {
	short  [32]byte
	pooled *[]byte
}

var spaces = sync.Pool{New: func() any { return new([]byte) }}

// space returns pooled space, to be updated with keep if it grows.
func (b *buffer) space() []byte {
	if b.pooled == nil {
		b.pooled = spaces.Get().(*[]byte)
	}
	return (*b.pooled)[:0]
}

func (b *buffer) keep(grown []byte) []byte {
	*b.pooled = grown
	return grown
}

func (b *buffer) release() {
	if b.pooled != nil {
		spaces.Put(b.pooled)
	}
}

func (c *Coder[T]) isInteger() bool { return c.shape == plan.Unsigned || c.shape == plan.Signed }

func (c *Coder[T]) isText() bool { return c.shape == plan.String || c.shape == plan.Bytes }

// encode returns v's encoding, which may be v's own memory.
func (c *Coder[T]) encode(v *T, b *buffer) ([]byte, error) {
	if c.isText() {
		return textOf(v), nil
	}
	return c.encodeOther(v, b)
}

func (c *Coder[T]) encodeOther(v *T, b *buffer) (encoded []byte, err error) {
	switch {
	case c.shape == plan.Memory:
		return memoryOf(v), nil
	case c.isInteger():
		return entry.AppendWord(b.short[:0], wordOf(v, c.flip), c.Width), nil
	case c.custom == nil && 0 <= c.Width && c.Width <= len(b.short):
		return c.plan.Append(b.short[:0], unsafe.Pointer(v))
	}
	grown, err := c.Append(b.space(), v)
	if err != nil || c.custom != nil && cap(grown) > cap(*b.pooled) {
		// A custom codec may have returned memory that is not ours to reuse.
		*b.pooled = make([]byte, 0, max(len(grown), cap(*b.pooled)))
		return grown, err
	}
	if c.custom == nil {
		b.keep(grown)
	}
	return grown, nil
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

// decode returns the caller's own copy of what src encodes.
func (c *Coder[T]) decode(src []byte) (v T, err error) {
	switch {
	case c.shape == plan.Memory && len(src) == c.Width:
		copy(memoryOf(&v), src)
	case c.isInteger() && len(src) == c.Width:
		setWord(&v, entry.Word(src), c.flip)
	case c.custom == nil:
		err = c.plan.Decode(src, unsafe.Pointer(&v))
	case c.image != nil:
		v, err = c.custom.Decode(src)
	default:
		// A user's codec may decode in place, and writes and walks go on using src.
		var b buffer
		v, err = c.custom.Decode(b.keep(append(b.space(), src...)))
		b.release()
	}
	if err != nil {
		var none T
		return none, c.decodeError(err)
	}
	return v, nil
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
