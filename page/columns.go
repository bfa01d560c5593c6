package page

import (
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
)

// Columns reads a fixed leaf's entries in place.
type Columns struct {
	Leaf   *Node
	values unsafe.Pointer
}

// Columns returns the columns of a fixed leaf.
func (n *Node) Columns() Columns { return Columns{n, n.address(int(min(n.valuesAt, Size-block)))} }

// IsWide reports whether leaves of values of that width have the wide geometry.
func IsWide(valueWidth int) bool { return valueWidth <= maxWideValue }

// Pair returns the key of entry i, and an address from which size bytes of its value
// can be read, whatever the slot holds. The values' width is at most size, and
// IsWide must say the same of both. When size is a constant, so is the geometry.
func (c Columns) Pair(i int, size, width uintptr) (word int64, value unsafe.Pointer) {
	mask, keysAt := uint16(NarrowMask), NarrowKeysAt
	if size <= maxWideValue {
		mask, keysAt = WideMask, WideKeysAt
	}
	place := uintptr(c.Leaf.fixed().summaries[uint8(i)&127] & mask)
	offset := place * width
	if size > Size/(NarrowMask+1) {
		offset = min(offset, Size-size)
	}
	return *(*int64)(unsafe.Add(unsafe.Pointer(c.Leaf), keysAt+8*place)), unsafe.Add(c.values, offset)
}

func (n *Node) copyOutFixed(b *entry.Batch, i, step, count int) {
	reserve(&b.Words, count)
	reserve(&b.Values, count*b.ValueWidth+block)
	b.Len, b.Words, b.Values = count, b.Words[:count], b.Values[:count*b.ValueWidth]
	c, words, values := n.Columns(), b.Words, b.Values[:0]
	switch stored, width := uintptr(min(n.valueWidth, maxFixedValue)), b.ValueWidth; {
	case width > maxWideValue && width <= 8:
		c.copyOutShort(words, unsafe.Pointer(unsafe.SliceData(values)), uintptr(width), i, step)
	case width == 0:
		for k := range words {
			words[k], _ = c.Pair(i+k*step, stored, 0)
		}
	default:
		for k := range words {
			word, value := c.Pair(i+k*step, uintptr(width), uintptr(width))
			words[k], values = word, appendBlocks(values, value, width)
		}
	}
}

// copyOutShort moves eight bytes of each value of a narrow leaf, whose own are fewer
// or as many.
func (c Columns) copyOutShort(words []int64, values unsafe.Pointer, width uintptr, i, step int) {
	for k := range words {
		place := uintptr(c.Leaf.fixed().summaries[i&127] & NarrowMask)
		words[k] = *(*int64)(c.Leaf.address(int(NarrowKeysAt + 8*place)))
		*(*[8]byte)(values) = *(*[8]byte)(unsafe.Add(c.values, place*width))
		values, i = unsafe.Add(values, width), i+step
	}
}
