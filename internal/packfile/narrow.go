package packfile

import (
	"math/bits"
	"unsafe"

	"github.com/offheap-go/bbtree/simd"
)

// A spot is an address in a file, or in a walker's batch.
//
// Safety: nothing here checks bounds. A block is read only as far as verify.go
// has vouched for it, and a load that starts in a block ends inside the footer
// at the latest. Close may turn the file into zeros at any moment, so readers
// must also stay in bounds, and finish, if every load from some point on gives
// zero. They check for Close before they use what they read.
type spot struct{ p unsafe.Pointer }

func spotOf(data []byte) spot { return spot{unsafe.Pointer(unsafe.SliceData(data))} }

func (s spot) plus(n int) spot      { return spot{unsafe.Add(s.p, n)} }
func (s spot) bytes(n int) []byte   { return unsafe.Slice((*byte)(s.p), n) }
func (s spot) byteAt(n int) int     { return int(*(*byte)(unsafe.Add(s.p, n))) }
func (s spot) wordAt(n int) uint64  { return le.Uint64((*[8]byte)(unsafe.Add(s.p, n))[:]) }
func (s spot) eightAt(n int) []byte { return (*[8]byte)(unsafe.Add(s.p, n))[:] }

// after returns how far s lies past start.
func (s spot) after(start spot) uintptr { return uintptr(s.p) - uintptr(start.p) }

// padded is bytes with the capacity for entry.AppendBlock to be quick.
func (s spot) padded(n int) []byte { return s.bytes(n + fanOut)[:n] }

// vector returns a column of two-byte elements, with whatever follows it.
func (s spot) vector() *simd.Narrow { return (*simd.Narrow)(s.p) }

// int64s need not be aligned, so they are only for CPUs that have kernels.
func (s spot) int64s(n int) []int64 { return unsafe.Slice((*int64)(s.p), n) }

// narrow returns element i of a column whose elements are little-endian
// numbers cut to width bytes, 8 at most.
func (s spot) narrow(i, width int) uint64 { return s.wordAt(i*width) & lowBytes[width&15] }

// lowBytes masks a word's low bytes, by how many are wanted.
var lowBytes = func() (masks [16]uint64) {
	for i := range masks {
		masks[i] = 1<<(8*i) - 1
	}
	return masks
}()

// widthOf returns how many bytes x has once its high zeros are dropped.
func widthOf(x uint64) int { return (bits.Len64(x) + 7) / 8 }

// putNarrow stores the low bytes of x: 1, 2, 4 or 8 of them.
func putNarrow(dst []byte, x uint64, width uint8) {
	switch width {
	case 8:
		le.PutUint64(dst, x)
	case 4:
		le.PutUint32(dst, uint32(x))
	case 2:
		le.PutUint16(dst, uint16(x))
	default:
		dst[0] = byte(x)
	}
}

func appendNarrow(dst []byte, x uint64, width int) []byte {
	if cap(dst)-len(dst) >= 8 {
		return le.AppendUint64(dst, x)[:len(dst)+width]
	}
	for ; width > 0; width-- {
		dst, x = append(dst, byte(x)), x>>8
	}
	return dst
}

// A pair locates bytes that were written earlier: they start distance bytes
// before the block that holds the pair. The two numbers are stored with their
// bytes interleaved, so that one width drops the high zeros of both.
type pair struct{ distance, length uint64 }

const maxPairWidth = 15

func (p pair) width() int { return max(2*widthOf(p.distance)-1, 2*widthOf(p.length)) }

func appendPair(dst []byte, p pair, width int) []byte {
	halves := [2]uint64{p.distance, p.length}
	for i := range width {
		dst = append(dst, byte(halves[i%2]>>(i/2*8)))
	}
	return dst
}

// pair returns element i of a column of pairs.
func (s spot) pair(i, width int) pair {
	low := s.narrow(i, width)
	p := pair{evenBytes(low), evenBytes(low >> 8)}
	if width > 8 {
		high := s.plus(i*width+8).narrow(0, width-8)
		p.distance |= evenBytes(high) << 32
		p.length |= evenBytes(high>>8) << 32
	}
	return p
}

// evenBytes gathers bytes 0, 2, 4 and 6.
func evenBytes(x uint64) uint64 {
	x &= 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint64(uint32(x | x>>16))
}
