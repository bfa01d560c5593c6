package page

import "unsafe"

// mismatchGo is SharedLen for bytes that lie in slots.
func mismatchGo(a, b unsafe.Pointer, size int) (index int) {
	return SharedLen(unsafe.Slice((*byte)(a), size), unsafe.Slice((*byte)(b), size))
}
