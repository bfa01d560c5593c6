package page

import "unsafe"

// mismatchGo is SharedLen for bytes in a slot or a draft, past which mismatch may
// read a wideBlock.
func mismatchGo(a, b unsafe.Pointer, size int) (index int) {
	return SharedLen(unsafe.Slice((*byte)(a), size), unsafe.Slice((*byte)(b), size))
}
