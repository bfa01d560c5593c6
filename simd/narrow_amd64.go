//go:build !purego

package simd

//go:noescape
func firstAtLeast(column *Narrow, from, to int, x uint16) int
