package plan

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"time"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

// MaxDepth is how deeply the slices of a recursive value may nest. It stops a
// value that contains itself, and keeps hostile bytes from exhausting the stack.
const MaxDepth = 1000

// encode appends the value at v. The whole encoding began at dst[start], and
// depth slices enclose this part of it.
//
// Like decode, it recurses only by calling itself. The compiler moves to the
// heap whatever mutually recursive functions return to each other.
func (p *program) encode(dst []byte, v unsafe.Pointer, start, depth int) (_ []byte, err error) {
	for i := range p.steps {
		s := &p.steps[i]
		at := unsafe.Add(v, s.offset)
		from := len(dst)
		switch s.op {
		case opCopy:
			dst = append(dst, memoryAt(at, s.width)...)
		case opBigEndian:
			dst = appendBigEndian(dst, s.load(at)^s.mask, s.width)
			continue
		case opFloatKey:
			dst = appendBigEndian(dst, orderFloat(s.load(at), s.width)^s.mask, s.width)
			continue
		case opWiden:
			dst = binary.LittleEndian.AppendUint64(dst, s.load(at))
		case opBool:
			dst = append(dst, *(*byte)(at))
		case opFiller:
			dst = append(dst, 0)
		case opWholeString, opWholeBytes:
			dst = append(dst, textAt(at)...)
		case opEscapedString, opEscapedBytes:
			dst = appendEscaped(dst, textAt(at))
		case opCountedString, opCountedBytes:
			text := textAt(at)
			dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
		case opTimeKey:
			dst = appendTimeKey(dst, *(*time.Time)(at))
		case opTimeValue:
			if dst, err = appendTimeValue(dst, *(*time.Time)(at)); err != nil {
				return nil, fmt.Errorf("%s: %w", s.path, err)
			}
		case opAddr:
			dst = appendAddr(dst, *(*netip.Addr)(at))
		case opPrefixKey:
			dst = appendPrefixKey(dst, *(*netip.Prefix)(at))
		case opPrefixValue:
			dst = appendPrefixValue(dst, *(*netip.Prefix)(at))
		case opArray, opSlice:
			count, depth := s.count, depth
			if s.op == opSlice {
				depth++
				if dst, at, count, err = s.beginSlice(dst, (*sliceHeader)(at), start, depth); err != nil {
					return nil, err
				}
			}
			for j := range count {
				if dst, err = s.elem.encode(dst, elemAt(at, j, s.size), start, depth); err != nil {
					return nil, err
				}
				if s.op == opSlice && len(dst)-start > entry.MaxValue {
					return nil, s.tooLarge()
				}
			}
			continue
		}
		if s.flip != 0 { // the cases that continue have seen to it themselves
			invert(dst[from:])
		}
	}
	return dst, nil
}

// beginSlice appends a slice's length, and its elements if one copy does it.
// It returns the elements that are left to encode.
func (s *step) beginSlice(dst []byte, slice *sliceHeader, start, depth int) (_ []byte, elems unsafe.Pointer, count int, err error) {
	switch {
	case slice.len > 0 && depth > MaxDepth:
		return nil, nil, 0, fmt.Errorf("%w: %s nests more than %d deep, or contains itself", fault.ErrTooLarge, s.path, MaxDepth)
	case slice.len > (entry.MaxValue-(len(dst)-start))/s.elem.least:
		return nil, nil, 0, s.tooLarge()
	}
	dst = binary.AppendUvarint(dst, uint64(slice.len))
	if s.elem.copies(s.size) {
		return append(dst, memoryAt(slice.data, slice.len*int(s.size))...), nil, 0, nil
	}
	return dst, slice.data, slice.len, nil
}

// tooLarge stops a value early: slices can share their elements, so a small
// value can have an encoding that no memory holds.
func (s *step) tooLarge() error {
	return fmt.Errorf("%w: %s takes the value past the limit of %d bytes", fault.ErrTooLarge, s.path, entry.MaxValue)
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}
