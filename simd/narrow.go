package simd

import "encoding/binary"

// A Narrow is a column of 64 little-endian numbers of 16 bits, at any address.
type Narrow [128]byte

// FirstAtLeast returns the first lane in [from, to) that holds x or more, or
// else to. The column need not be sorted. Both bounds are between 0 and 64.
func FirstAtLeast(column *Narrow, from, to int, x uint16) int {
	return firstAtLeast(column, from, to, x)
}

func firstAtLeastGo(column *Narrow, from, to int, x uint16) int {
	for lane := from; lane < to; lane++ {
		if binary.LittleEndian.Uint16(column[2*lane:]) >= x {
			return lane
		}
	}
	return to
}
