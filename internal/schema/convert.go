package schema

import (
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Converter rewrites encoded values for a type that has gained fields, which
// it sets to zero. It is immutable.
type Converter struct{ from, to *node }

// Append adds to dst the new encoding of the value that old encodes. An error
// wraps fault.ErrDecode, or fault.ErrTooLarge if the value outgrows the limit.
func (c *Converter) Append(dst, old []byte) ([]byte, error) {
	run := conversion{dst: dst, start: len(dst)}
	if err := finish(run.convert(old, c.from, c.to, 0)); err != nil {
		return dst, err
	}
	return run.dst, nil
}

type conversion struct {
	dst   []byte
	start int
}

var errOutgrown = fmt.Errorf("%w: with its new fields, the value takes more than %d bytes", fault.ErrTooLarge, entry.MaxValue)

func (c *conversion) convert(src []byte, from, to *node, depth int) (rest []byte, err error) {
	switch {
	case from.Kind == syntax.Struct:
		rest, err = c.convertFields(src, from, to, depth)
	case from.scalar():
		if rest, err = from.skip(src, depth); err == nil {
			c.dst = append(c.dst, src[:len(src)-len(rest)]...)
		}
	default:
		rest, err = c.convertElems(src, from, to, depth)
	}
	if err == nil && len(c.dst)-c.start > entry.MaxValue {
		return nil, errOutgrown
	}
	return rest, err
}

func (c *conversion) convertFields(src []byte, from, to *node, depth int) (_ []byte, err error) {
	i := 0
	for j, f := range to.Fields {
		if i == len(from.Fields) || from.Fields[i].Name != f.Name {
			c.dst = append(c.dst, make([]byte, to.fields[j].least)...) // the zero value
			continue
		}
		if src, err = c.convert(src, from.fields[i], to.fields[j], depth); err != nil {
			return nil, inField(f.Name, err)
		}
		i++
	}
	return src, nil
}

func (c *conversion) convertElems(src []byte, from, to *node, depth int) ([]byte, error) {
	count, src, depth, err := from.readElems(src, depth)
	if to.Kind == syntax.Array {
		count = to.storedLen() // its elements may have taken no bytes until now
	}
	c.dst = to.appendCount(c.dst, count)
	for i := 0; i < count && err == nil; i++ {
		src, err = c.convert(src, from.elem, to.elem, depth)
	}
	return src, err
}
