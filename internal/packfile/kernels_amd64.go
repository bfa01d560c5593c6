//go:build !purego

package packfile

import "unsafe"

const hasAssembly = true

// descendWords is File.searchWords.
//
//go:noescape
func descendWords(d *descent, start int, word uint64) (block, payload unsafe.Pointer, index int, equal bool)

// descendToBlock returns the block that descendWords would search last, unread.
//
//go:noescape
func descendToBlock(d *descent, word uint64) (block unsafe.Pointer)

// descendToNumber goes on from where descendWords ends, to a value that is one
// number.
//
//go:noescape
func descendToNumber(d *descent, word uint64) (value uint64, found bool)

// descendFront is File.searchFront. It gives up, with -1 for shared, at a block
// with wide codes, or if a vector load from key could cross into another page.
//
//go:noescape
func descendFront(d *descent, start int, key []byte, matched int) (block, payload unsafe.Pointer, index, shared int)

// widenSum is sum.widen. Its loads stray up to widenLanes elements outside the run.
//
//go:noescape
func widenSum(dst *int64, count int, s *sum)

// buildFrontKeys is the loop of File.unpackFrontKeys, with the last key kept in
// registers: to copy its start from memory would wait for the stores that made it.
// It returns how many ends are noted, and stops at a key that is too long.
//
//go:noescape
func buildFrontKeys(keys *byte, keyEnds []int, r *frontRun) int
