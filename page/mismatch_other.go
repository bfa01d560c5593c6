//go:build !amd64 || purego

package page

import "unsafe"

func mismatch(a, b unsafe.Pointer, size int) (index int) { return mismatchGo(a, b, size) }
