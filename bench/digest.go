package main

import (
	"bytes"
	"strings"
	"unsafe"
)

// The timed loops are generic, but must cost what a loop over concrete types
// does. The size of a type is a constant once instantiated, so these helpers
// choose by size, and compile to a single load or to nothing.

const wordSize = unsafe.Sizeof(uintptr(0))

// mark returns 32 bits of x for a digest: the length of a string or slice, and
// otherwise a part of its contents.
//
// Safety: it reads within x, and no type of an input has a pointer or padding there.
func mark[T any](x T) uint64 {
	switch size := unsafe.Sizeof(x); {
	case size >= 2*wordSize:
		return uint64(*(*uint32)(unsafe.Add(unsafe.Pointer(&x), wordSize)))
	case size >= 4:
		return uint64(*(*uint32)(unsafe.Pointer(&x)))
	}
	return 1
}

// copyIf returns a copy of a string or byte slice if asked to, as bbtree does.
func copyIf[T any](asked bool, x T) T {
	if unsafe.Sizeof(x) >= 2*wordSize && asked {
		return detach(x)
	}
	return x
}

// detach returns x in memory of its own. It is not inlined, lest the copy be
// made on the stack.
//
//go:noinline
func detach[T any](x T) T {
	switch p := any(&x).(type) {
	case *string:
		*p = strings.Clone(*p)
	case *[]byte:
		*p = bytes.Clone(*p)
	}
	return x
}

// indirectBytes returns the length of a string or byte slice, and whether x is one.
func indirectBytes[T any](x T) (int, bool) {
	switch p := any(&x).(type) {
	case *string:
		return len(*p), true
	case *[]byte:
		return len(*p), true
	}
	return 0, false
}

func isIndirect[T any]() bool {
	var zero T
	_, indirect := indirectBytes(zero)
	return indirect
}

func count(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
