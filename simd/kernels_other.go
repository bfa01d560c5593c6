//go:build purego || !(amd64 || arm64)

package simd

import "unsafe"

// Available lists the kernels that can run here, slowest first.
func Available() []Kernels { return []Kernels{Go} }

func rank(column []int64, x int64) int { return rankGo(column, x) }

func insert(b *Block, lane int, first, second int64) { insertGo(b, lane, first, second) }

func remove(b *Block, lane int) { removeGo(b, lane) }

func prefetch(unsafe.Pointer, int) {}
