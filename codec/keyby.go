package codec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// KeyBy returns a key codec that stores to(k) with the default key codec for S,
// and so orders K as S orders. Keys with equal images are one key, which comes
// back as from makes it. A map's Prefix, Leading and LeadingPrefix also work on
// the images: Leading counts the fields of S.
//
// Files check both name and the schema of S. Change the name when to changes.
func KeyBy[K, S any](name string, to func(K) S, from func(S) K) (Codec[K], error) {
	if to == nil || from == nil {
		return nil, fmt.Errorf("%w: codec.KeyBy(%q) was given a nil function", fault.ErrType, name)
	}
	p, err := plan.ForKey(reflect.TypeFor[S]())
	if err != nil {
		return nil, fmt.Errorf("codec.KeyBy(%q): %w", name, err)
	}
	stored := syntax.Name{Family: syntax.KeyBy, Label: name, Type: p.Type}
	return &keyBy[K, S]{plan.Origin{Under: p, Stored: stored.String()}, name, to, from}, nil
}

type keyBy[K, S any] struct {
	plan.Origin
	name string
	to   func(K) S
	from func(S) K
}

func (c *keyBy[K, S]) Name() string { return c.name }

func (c *keyBy[K, S]) Append(dst []byte, k K) ([]byte, error) {
	image := c.to(k)
	return c.Under.Append(dst, unsafe.Pointer(&image))
}

// AppendLeading implements plan.Leader.
func (c *keyBy[K, S]) AppendLeading(dst []byte, k K, fields int, lastAsPrefix bool) ([]byte, error) {
	image := c.to(k)
	return c.Under.AppendLeading(dst, unsafe.Pointer(&image), fields, lastAsPrefix)
}

func (c *keyBy[K, S]) Decode(src []byte) (k K, err error) {
	image, err := decode[S](c.Under, src)
	if err != nil {
		return k, err
	}
	return c.from(image), nil
}
