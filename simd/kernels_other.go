//go:build purego || !(amd64 || arm64)

package simd

import "unsafe"

// Available lists the kernels that can run here, slowest first.
func Available() []Kernels { return []Kernels{Go} }

func rank(column []int64, x int64) int { return rankGo(column, x) }

func insert(c *Column, count, lane int, x uint16) { insertGo(c, count, lane, x) }

func remove(c *Column, last, lane int, mask uint16) { removeGo(c, last, lane, mask) }

func prefetch(unsafe.Pointer, int) {}
