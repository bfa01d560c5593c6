//go:build !purego

package simd

import "unsafe"

// Available lists the kernels that can run here, slowest first. Go itself
// requires NEON on arm64, while cpuid fails to see it on some systems.
func Available() []Kernels { return []Kernels{Go, NEON} }

func rank(column []int64, x int64) int {
	if active == NEON {
		return rankNEON(column, x)
	}
	return rankGo(column, x)
}

// The runtime's memmove already shifts with NEON registers.

func insert(c *Column, count, lane int, x uint16) { insertGo(c, count, lane, x) }

func remove(c *Column, last, lane int, mask uint16) { removeGo(c, last, lane, mask) }

//go:noescape
func rankNEON(column []int64, x int64) int

//go:noescape
func prefetch(p unsafe.Pointer, lines int)
