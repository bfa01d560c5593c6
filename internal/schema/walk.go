package schema

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

var (
	errShort    = fmt.Errorf("%w: the bytes end early", fault.ErrDecode)
	errLeftOver = fmt.Errorf("%w: bytes are left over", fault.ErrDecode)
	errFiller   = fmt.Errorf("%w: an empty element is not a zero byte", fault.ErrDecode)
	errDepth    = fmt.Errorf("%w: slices nest more than %d deep", fault.ErrDecode, plan.MaxDepth)
)

// readElems begins an array or a slice that depth slices enclose. It returns the
// number of elements, and their depth. Elements that take no bytes are not
// counted in an array, where a short name could ask for any number of them.
func (n *node) readElems(src []byte, depth int) (count int, rest []byte, elemDepth int, err error) {
	if n.Kind == syntax.Array {
		return n.storedLen(), src, depth, nil
	}
	count, size, err := plan.ReadCount(src)
	switch {
	case err != nil:
		return 0, nil, 0, fmt.Errorf("%w: the length of a slice: %w", fault.ErrDecode, err)
	case count > 0 && depth == plan.MaxDepth:
		return 0, nil, 0, errDepth
	}
	rest = src[size:]
	if n.filled() {
		for _, filler := range rest[:count] {
			if filler != 0 {
				return 0, nil, 0, errFiller
			}
		}
		rest = rest[count:]
	}
	return count, rest, depth + 1, nil
}

func (n *node) storedLen() int {
	if n.least == 0 {
		return 0
	}
	return n.Len
}

// filled reports whether n is a slice that has a zero byte for each element,
// because they take none of their own.
func (n *node) filled() bool { return n.Kind == syntax.Slice && n.elem.least == 0 }

// appendCount is the inverse of readElems.
func (n *node) appendCount(dst []byte, count int) []byte {
	if n.Kind == syntax.Slice {
		dst = binary.AppendUvarint(dst, uint64(count))
	}
	if n.filled() {
		dst = append(dst, make([]byte, count)...)
	}
	return dst
}

// skip returns what follows the encoding that src starts with. It checks only
// what it must to find the end.
func (n *node) skip(src []byte, depth int) (_ []byte, err error) {
	switch {
	case len(src) < n.least:
		return nil, errShort
	case !n.variable:
		return src[n.least:], nil
	case n.Kind.Text() && !n.key && n.least > 0: // a counted string, without copying it
		count, size, err := plan.ReadCount(src)
		if err != nil {
			return nil, fmt.Errorf("%w: the length of a string: %w", fault.ErrDecode, err)
		}
		return src[size+count:], nil
	case n.Kind.Leaf():
		_, src, err = n.formatScalar(nil, src)
		return src, err
	case n.Kind == syntax.Struct:
		for i := 0; i < len(n.fields) && err == nil; i++ {
			src, err = n.fields[i].skip(src, depth)
		}
		return src, err
	}
	count, src, depth, err := n.readElems(src, depth)
	for i := 0; i < count && err == nil; i++ {
		src, err = n.elem.skip(src, depth)
	}
	return src, err
}

// finish checks that a walk has read all of its input.
func finish(rest []byte, err error) error {
	if err == nil && len(rest) > 0 {
		return errLeftOver
	}
	return err
}

// A fieldError says where in a value something is wrong.
type fieldError struct {
	outward []string // the path, innermost field first
	cause   error
}

func inField(name string, err error) error {
	e, ok := errors.AsType[*fieldError](err)
	if !ok {
		e = &fieldError{cause: err}
	}
	e.outward = append(e.outward, name)
	return e
}

func (e *fieldError) Unwrap() error { return e.cause }

func (e *fieldError) Error() string {
	path := slices.Clone(e.outward)
	slices.Reverse(path)
	return fmt.Sprintf("field %s: %v", strings.Join(path, "."), e.cause)
}
