package view

import (
	"math"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/plan"
)

// These accessors see through a type parameter. Each is sound only for the
// shape of plan that it names, which its callers have checked.

const signBit = math.MinInt64

// memoryOf returns the bytes of a value of shape Memory.
func memoryOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

// mayBePadded is a constant, and false of numbers that are aligned to their size.
func mayBePadded[T any]() bool { return unsafe.Sizeof(*new(T)) > unsafe.Alignof(*new(T)) }

func isAligned[T any](b []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(b)))%unsafe.Alignof(*new(T)) == 0
}

// valuesIn returns the values of shape Memory that lie end to end in b, aligned.
func valuesIn[T any](b []byte, count int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), count)
}

// textOf returns the bytes of a value of shape String or Bytes, for reading. A
// slice starts as a string does.
func textOf[T any](v *T) []byte {
	s := *(*string)(unsafe.Pointer(v))
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// setText gives b away to a value of shape String or Bytes.
func setText[T any](v *T, shape plan.Shape, b []byte) {
	switch {
	case shape == plan.String:
		*(*string)(unsafe.Pointer(v)) = unsafe.String(unsafe.SliceData(b), len(b))
	case len(b) == 0:
		*(*[]byte)(unsafe.Pointer(v)) = nil
	default:
		*(*[]byte)(unsafe.Pointer(v)) = b[:len(b):len(b)]
	}
}

// setTexts is setText for each part of b. Their ends are counted from base.
func setTexts[T any](dst []T, b []byte, base int, ends []int) {
	start := 0
	for i, end := range ends[:len(dst)] {
		end -= base
		if unsafe.Sizeof(dst[i]) == unsafe.Sizeof("") {
			*(*string)(unsafe.Pointer(&dst[i])) = unsafe.String(unsafe.SliceData(b), len(b))[start:end]
		} else {
			setText(&dst[i], plan.Bytes, b[start:end])
		}
		start = end
	}
}

// wordOf returns entry.Word of the encoding of a key of shape Unsigned or Signed.
func wordOf[T any](v *T, flip int64) int64 {
	switch p := unsafe.Pointer(v); unsafe.Sizeof(*v) {
	case 8:
		return *(*int64)(p) ^ flip
	case 4:
		return int64(*(*uint32)(p))<<32 ^ flip
	case 2:
		return int64(*(*uint16)(p))<<48 ^ flip
	default:
		return int64(*(*uint8)(p))<<56 ^ flip
	}
}

// setWord undoes wordOf.
func setWord[T any](v *T, word, flip int64) {
	switch p := unsafe.Pointer(v); unsafe.Sizeof(*v) {
	case 8:
		*(*int64)(p) = word ^ flip
	case 4:
		*(*uint32)(p) = uint32((word ^ flip) >> 32)
	case 2:
		*(*uint16)(p) = uint16((word ^ flip) >> 48)
	default:
		*(*uint8)(p) = uint8((word ^ flip) >> 56)
	}
}

// keyOf returns the key that setWord sets.
func keyOf[T any](word, flip int64) T {
	word = (word ^ flip) >> ((64 - 8*unsafe.Sizeof(*new(T))) & 63)
	return *(*T)(unsafe.Pointer(&word)) // every supported host is little-endian
}

// loadFrom reads a value of shape Memory from its encoding.
func loadFrom[T any](b []byte) (v T) {
	if unsafe.Sizeof(v) > 0 {
		v = load[T](unsafe.Pointer(&b[0]))
	}
	return v
}

// load reads a value that is all there, at p.
func load[T any](p unsafe.Pointer) T { return *(*T)(p) }

// loadValue reads a direct map's value, of that width, from a slot. What follows it
// there is another entry's, and must not become its padding.
func loadValue[T any](p unsafe.Pointer, width uintptr) T {
	if width < unsafe.Sizeof(*new(T)) {
		return loadPadded[T](p, width)
	}
	return *(*T)(p)
}

// loadPadded clears the padding, which is at most eight bytes. It may read eight.
func loadPadded[T any](p unsafe.Pointer, width uintptr) T {
	if unsafe.Sizeof(*new(T)) <= 8 {
		word := *(*uint64)(p) & (1<<(8*width&63) - 1)
		return *(*T)(unsafe.Pointer(&word))
	}
	// The last word is read from the slot: reading it back from v would stall.
	v, last := *(*T)(p), unsafe.Sizeof(*new(T))-8
	*(*uint64)(unsafe.Add(unsafe.Pointer(&v), last)) = *(*uint64)(unsafe.Add(p, last)) & (1<<(8*(width-last)&63) - 1)
	return v
}
