//go:build !purego

package page

import "unsafe"

// mismatch is mismatchGo, 64 bytes at a time, so that most keys take one turn of
// its loop whatever their length. It needs only SSE2.
//
//go:noescape
func mismatch(a, b unsafe.Pointer, size int) (index int)
