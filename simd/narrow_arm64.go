//go:build !purego

package simd

import "math/bits"

func firstAtLeast(column *Narrow, from, to int, x uint16) int {
	if active == NEON {
		return min(from+bits.TrailingZeros64(lanesAtLeastNEON(column, x)>>uint(from)), to)
	}
	return firstAtLeastGo(column, from, to, x)
}

// lanesAtLeastNEON returns a bit for each lane that holds x or more.
//
//go:noescape
func lanesAtLeastNEON(column *Narrow, x uint16) uint64
