package simd

import "encoding/binary"

// A Narrow is a column of 64 little-endian numbers of 16 bits, at any address.
type Narrow [128]byte

// FirstAtLeast returns the first lane in [from, to) that holds x or more, or
// else to. The column need not be sorted. Both bounds are between 0 and 64.
func FirstAtLeast(column *Narrow, from, to int, x uint16) int {
	return firstAtLeast(column, from, to, x)
}

// RankNarrow counts the first count lanes, at most 64, that are below x. They must
// be sorted, or the result is only sure to be between 0 and count.
func RankNarrow(column *Narrow, count int, x uint16) int {
	if active != Go {
		return firstAtLeast(column, 0, count, x)
	}
	// Two rounds of eight independent compares, where a binary search would wait
	// for six loads in turn.
	isBelow := func(lane int) int {
		return int((uint32(binary.LittleEndian.Uint16(column[2*lane&126:])) - uint32(x)) & uint32(lane-count) >> 31)
	}
	i := 8 * (isBelow(7) + isBelow(15) + isBelow(23) + isBelow(31) + isBelow(39) + isBelow(47) + isBelow(55))
	return i + isBelow(i) + isBelow(i+1) + isBelow(i+2) + isBelow(i+3) + isBelow(i+4) + isBelow(i+5) + isBelow(i+6) + isBelow(i+7)
}

func firstAtLeastGo(column *Narrow, from, to int, x uint16) int {
	for lane := from; lane < to; lane++ {
		if binary.LittleEndian.Uint16(column[2*lane:]) >= x {
			return lane
		}
	}
	return to
}
