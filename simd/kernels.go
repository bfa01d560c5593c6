package simd

import "unsafe"

// Rank counts the elements of a sorted column that are below x. If the column
// is not sorted, the result is still between 0 and len(column).
func Rank(column []int64, x int64) int { return rank(column, x) }

// Insert moves both columns up by one from lane on, dropping their last
// elements, and stores first and second at lane, which must be below 64.
func Insert(b *Block, lane int, first, second int64) { insert(b, lane, first, second) }

// Remove moves both columns down by one onto lane, which must be below 64.
// Their last lanes keep their contents.
func Remove(b *Block, lane int) { remove(b, lane) }

// Prefetch starts loading that many 64-byte lines from p on. It never faults.
func Prefetch(p unsafe.Pointer, lines int) { prefetch(p, lines) }
