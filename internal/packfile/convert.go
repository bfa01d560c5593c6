package packfile

import (
	"errors"
	"fmt"
	"sync"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema"
)

// ReadAs refuses, with fault.ErrType, types that are not the file's. If the
// values have gained fields, each read converts the value that it returns. It
// must come before any read.
func (f *File) ReadAs(wanted Types) error {
	return f.guarded(func() (err error) {
		if _, err := schema.Match(f.types.KeyCodec, wanted.KeyCodec); err != nil {
			return fmt.Errorf("keys: %w", err)
		}
		if f.converter, err = schema.Match(f.types.ValueCodec, wanted.ValueCodec); err != nil {
			return fmt.Errorf("values: %w", err)
		}
		if f.types.KeyWidth != wanted.KeyWidth || f.converter == nil && f.types.ValueWidth != wanted.ValueWidth {
			return corrupt("footer at byte %d: its widths are not those of its codecs", f.footerFrom)
		}
		if f.converter != nil {
			f.numbersWidth, f.numberPerWord = Variable, false
		}
		return nil
	})
}

// A conversion is space on the heap, which keeps callers' own from escaping.
type conversion struct{ from, to []byte }

var conversions = sync.Pool{New: func() any { return new(conversion) }}

func (f *File) appendConverted(dst []byte, leaf block, c column, slot int) []byte {
	space := conversions.Get().(*conversion)
	defer conversions.Put(space)
	space.from = f.appendStored(space.from[:0], leaf, c, slot)
	f.mustBeOpen()
	var err error
	if space.to, err = f.converter.Append(space.to[:0], space.from); err != nil {
		panic(err)
	}
	return append(dst, space.to...)
}

// checkConversions returns the error that reading some value would panic with.
func (f *File) checkConversions() (err error) {
	defer func() {
		r := recover()
		if err, _ = r.(error); r != nil && !errors.Is(err, fault.ErrDecode) && !errors.Is(err, fault.ErrTooLarge) && !f.Closed() {
			panic(r)
		}
	}()
	var w Walker
	for w.StartAt(f, 0); w.Next(); {
	}
	return nil
}
