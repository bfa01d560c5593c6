package plan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"time"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
)

var (
	errShort     = errors.New("the bytes end early")
	errMalformed = errors.New("no value is encoded this way")
	errOverflow  = errors.New("the number does not fit in 32 bits")
	errDepth     = fmt.Errorf("slices nest more than %d deep", MaxDepth)
)

// decode sets the zero value at v from the start of src and returns the rest.
// Before a slice is allocated, it takes the bytes that its elements need out of
// unclaimed, so nested slices cannot each lay claim to the whole input.
func (p *program) decode(src []byte, v unsafe.Pointer, unclaimed *int, depth int) (_ []byte, err error) {
	for i := range p.steps {
		s := &p.steps[i]
		if len(src) < s.width {
			return nil, s.undecodable(errShort)
		}
		at := unsafe.Add(v, s.offset)
		n := s.width
		switch s.op {
		case opCopy:
			copy(memoryAt(at, n), src)
		case opBigEndian:
			if !s.store(at, bigEndian(src, n)^s.mask) {
				err = errOverflow
			}
		case opWiden:
			if !s.store(at, binary.LittleEndian.Uint64(src)) {
				err = errOverflow
			}
		case opFloatKey:
			var bits uint64
			bits, err = unorderFloat(bigEndian(src, n)^s.mask, n)
			s.store(at, bits)
		case opBool:
			*(*bool)(at) = src[0]^s.flip == 1
			if src[0]^s.flip > 1 {
				err = errMalformed
			}
		case opFiller:
			if src[0] != 0 {
				err = errMalformed
			}
		case opWholeString, opWholeBytes:
			n = len(src)
			setText(at, Clone(src), s.op == opWholeString)
		case opEscapedString, opEscapedBytes:
			var text []byte
			text, n, err = readEscaped(src, s.flip)
			setText(at, text, s.op == opEscapedString)
		case opCountedString, opCountedBytes:
			var size int
			size, n, err = ReadCount(src)
			setText(at, Clone(src[n:n+size]), s.op == opCountedString)
			n += size
		case opTimeKey:
			*(*time.Time)(at), err = readTimeKey(src, s.flip)
		case opTimeValue:
			*(*time.Time)(at), err = readTimeValue(src)
		case opAddr:
			*(*netip.Addr)(at), n, err = readAddr(src, s.flip)
		case opPrefixKey:
			*(*netip.Prefix)(at), n, err = readPrefixKey(src, s.flip)
		case opPrefixValue:
			*(*netip.Prefix)(at), n, err = readPrefixValue(src, 0)
		case opArray, opSlice:
			count, depth := s.count, depth
			if s.op == opSlice {
				depth++
				if src, count, err = s.makeSlice(src, (*sliceHeader)(at), unclaimed, depth); err != nil {
					break
				}
				at = (*sliceHeader)(at).data
			}
			for j := range count {
				if src, err = s.elem.decode(src, elemAt(at, j, s.size), unclaimed, depth); err != nil {
					return nil, err
				}
			}
			continue
		}
		if err != nil {
			return nil, s.undecodable(err)
		}
		src = src[n:]
	}
	return src, nil
}

// makeSlice reads a slice's length and allocates it, and reads its elements if
// one copy does it. It returns how many are left to decode.
func (s *step) makeSlice(src []byte, slice *sliceHeader, unclaimed *int, depth int) (rest []byte, count int, err error) {
	count, n, err := ReadCount(src)
	src = src[n:]
	switch {
	case err != nil, count == 0:
		return src, 0, err
	case depth > MaxDepth:
		return nil, 0, errDepth
	case count > min(len(src), *unclaimed)/s.elem.least:
		return nil, 0, errShort
	}
	*unclaimed -= count * s.elem.least
	*slice = sliceHeader{newElems(s.goType, count), count, count}
	if s.elem.copies(s.size) {
		return src[copy(memoryAt(slice.data, count*int(s.size)), src):], 0, nil
	}
	return src, count, nil
}

func (s *step) undecodable(cause error) error {
	return fmt.Errorf("%w: %s: %w", fault.ErrDecode, s.path, cause)
}

// ReadCount reads the n bytes that give the length of a string or slice within
// a value. At least count bytes follow them.
func ReadCount(src []byte) (count, n int, err error) {
	x, n := binary.Uvarint(src)
	switch {
	case n < 0, n > 1 && src[n-1] == 0:
		return 0, 0, errMalformed
	case n == 0, x > uint64(len(src)-n):
		return 0, 0, errShort
	}
	return int(x), n, nil
}

// Clone is quicker than bytes.Clone, which goes by way of append.
func Clone(b []byte) []byte {
	c := make([]byte, len(b))
	copy(c, b)
	return c
}
