//go:build purego || !amd64

package packfile

import "unsafe"

const hasAssembly = false

func descendWords(*descent, uint64) (leaf, columns unsafe.Pointer, index int, equal bool) {
	panic("unreachable")
}

func descendFront(*descent, []byte, int) (leaf, columns unsafe.Pointer, index, shared int) {
	panic("unreachable")
}
