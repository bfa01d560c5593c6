//go:build purego || !amd64

package packfile

import "unsafe"

const hasAssembly = false

func descendWords(*descent, int, uint64) (block, payload unsafe.Pointer, index int, equal bool) {
	panic("unreachable")
}

func descendToBlock(*descent, uint64) (block unsafe.Pointer) { panic("unreachable") }

func descendToNumber(*descent, uint64) (value uint64, found bool) { panic("unreachable") }

func descendFront(*descent, int, []byte, int) (block, payload unsafe.Pointer, index, shared int) {
	panic("unreachable")
}

func widenSum(*int64, int, *sum) { panic("unreachable") }

func buildFrontKeys(*byte, []int, *frontRun) int { panic("unreachable") }
