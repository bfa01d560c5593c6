package plan

import (
	"reflect"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// The accessors below are sound because a step's offset and size come from
// reflecting on the type that its pointer leads to, and because everything that
// holds a pointer is stored through its own type, with write barriers.

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

var headers = sync.Pool{New: func() any { return new(sliceHeader) }}

// newElems allocates the elements of a slice of type t. It grows a pooled slice,
// since reflect.MakeSlice would allocate a header too.
func newElems(t reflect.Type, count int) unsafe.Pointer {
	header := headers.Get().(*sliceHeader)
	reflect.NewAt(t, unsafe.Pointer(header)).Elem().Grow(count)
	elems := header.data
	*header = sliceHeader{}
	headers.Put(header)
	return elems
}

// memoryAt views n pointer-free bytes.
func memoryAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// textAt views a string or a []byte, whose header starts as a string's does.
func textAt(p unsafe.Pointer) string { return *(*string)(p) }

// setText stores b, which nothing else refers to, as a string or a []byte.
func setText(p unsafe.Pointer, b []byte, isString bool) {
	switch {
	case len(b) == 0:
	case isString:
		*(*string)(p) = unsafe.String(&b[0], len(b))
	default:
		*(*[]byte)(p) = b
	}
}

// zoneOffset calls Zone on a copy of t that escape analysis cannot trace. Zone
// keeps nothing, but on Windows it is taken to, which would move the contents of
// every key and value to the heap.
func zoneOffset(t time.Time) int {
	type bytes = [unsafe.Sizeof(t)]byte
	var untraced time.Time
	*(*bytes)(unsafe.Pointer(&untraced)) = *(*bytes)(unsafe.Pointer(&t))
	_, offset := untraced.Zone()
	runtime.KeepAlive(t)
	return offset
}

func elemAt(base unsafe.Pointer, i int, size uintptr) unsafe.Pointer {
	return unsafe.Add(base, uintptr(i)*size)
}

// load returns the bits of the number at p.
func (s *step) load(p unsafe.Pointer) uint64 {
	switch s.size {
	case 8:
		return *(*uint64)(p)
	case 4:
		if s.signed { // an int of 32 bits is widened
			return uint64(*(*int32)(p))
		}
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// store sets the number at p, and reports whether x fitted.
func (s *step) store(p unsafe.Pointer, x uint64) bool {
	switch s.size {
	case 8:
		*(*uint64)(p) = x
	case 4:
		*(*uint32)(p) = uint32(x)
		return s.width == 4 || s.load(p) == x
	case 2:
		*(*uint16)(p) = uint16(x)
	default:
		*(*uint8)(p) = uint8(x)
	}
	return true
}
