package simd

import "unsafe"

// Rank counts the elements of a column that are below x.
func Rank(column []int64, x int64) int { return rank(column, x) }

// Insert puts x at a lane of a column of count lanes, and moves the rest up.
func Insert(c *Column, count, lane int, x uint16) { insert(c, count, lane, x) }

// Remove takes a lane out of a column whose lanes, under mask, are the numbers
// from 0 to last in some order. The lane numbered last takes the freed number.
func Remove(c *Column, last, lane int, mask uint16) { remove(c, last, lane, mask) }

// Prefetch starts loading that many 64-byte lines from p on. It never faults.
func Prefetch(p unsafe.Pointer, lines int) { prefetch(p, lines) }

// PrefetchBytes starts loading b.
func PrefetchBytes(b []byte) { prefetch(unsafe.Pointer(unsafe.SliceData(b)), len(b)/64+2) }
