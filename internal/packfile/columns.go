package packfile

import (
	"errors"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A column holds one field of a leaf's values: a header, a base, and elements
// up to the last that is not the field's default. An element of a number field
// is (number - base) >> shift. An element of a bytes field is a pair whose
// length is less by base; the bytes lie in the leaf's heap, just before it.
type column struct{ spot }

// A column's header.
const (
	columnFieldOffset  = 0
	columnCountOffset  = 1
	columnWidthsOffset = 2 // the base's in the high half, an element's in the low
	columnShiftOffset  = 3
	columnHeaderSize   = 4
)

const (
	heapSizeSize = 5 // the heap's size ends a leaf, if some field is bytes

	// maxSharedSize is the longest run of bytes that elements may share. The
	// limit keeps a small file from decoding to huge values.
	maxSharedSize = 64
)

func (c column) field() int     { return c.byteAt(columnFieldOffset) }
func (c column) count() int     { return c.byteAt(columnCountOffset) }
func (c column) width() int     { return c.byteAt(columnWidthsOffset) & 15 }
func (c column) baseWidth() int { return c.byteAt(columnWidthsOffset) >> 4 }
func (c column) shift() uint    { return uint(c.byteAt(columnShiftOffset)) & 63 }
func (c column) base() uint64   { return c.plus(columnHeaderSize).narrow(0, c.baseWidth()) }
func (c column) elements() spot { return c.plus(columnHeaderSize + c.baseWidth()) }
func (c column) size() int      { return columnHeaderSize + c.baseWidth() + c.count()*c.width() }
func (c column) next() column   { return column{c.plus(c.size())} }

func (c column) number(slot int) uint64 {
	return c.base() + c.elements().narrow(slot, c.width())<<c.shift()
}

func (c column) pair(slot int) pair {
	p := c.elements().pair(slot, c.width())
	p.length += c.base()
	return p
}

// heapBytes returns the bytes that a pair in the leaf locates.
func (b block) heapBytes(p pair) []byte {
	return b.plus(-int(p.distance)).padded(int(min(p.length, p.distance)))
}

// appendValue appends the value in a slot of a leaf, whose columns start at c.
func (f *File) appendValue(dst []byte, leaf block, c column, slot int) []byte {
	switch {
	case f.numbersWidth != Variable:
		start := len(dst)
		if f.numbersWidth == 8 {
			dst = le.AppendUint64(dst, 0) // without a call
		} else {
			dst = append(dst, make([]byte, f.numbersWidth)...)
		}
		f.putNumbers(dst[start:], leaf, c, slot)
		return dst
	case f.converter != nil:
		return f.appendConverted(dst, leaf, c, slot)
	}
	return f.appendStored(dst, leaf, c, slot)
}

// putNumbers fills in a value of zeros, whose fields are all numbers.
func (f *File) putNumbers(value []byte, leaf block, c column, slot int) {
	for left := leaf.columns(); left > 0; left-- {
		count, width, elements := c.count(), c.width(), c.elements()
		if slot < count {
			field := f.fields[c.field()]
			putNarrow(value[field.offset:], c.base()+elements.narrow(slot, width)<<c.shift(), field.size)
		}
		c.spot = elements.plus(count * width)
	}
}

func (f *File) appendStored(dst []byte, leaf block, c column, slot int) []byte {
	left := leaf.columns()
	for i, field := range f.fields {
		present := left > 0 && c.field() == i
		switch {
		case !present || slot >= c.count():
			dst = append(dst, zeros[:field.size]...)
		case field.kind == bytesField:
			dst = append(dst, leaf.heapBytes(c.pair(slot))...)
		default:
			dst = appendNarrow(dst, c.number(slot), int(field.size))
		}
		if present {
			c, left = c.next(), left-1
		}
	}
	return dst
}

var errValueColumns = errors.New("its value columns do not fit it")

// verifyColumns checks a leaf's columns, which must fill the size bytes at c.
func (f *File) verifyColumns(leaf block, c column, size, heapSize int) error {
	var lengths, unshared [fanOut]uint64 // of each value's bytes fields
	numbersSize, left := 0, leaf.columns()
	for i, field := range f.fields {
		stored := 0
		present := left > 0 && size >= columnHeaderSize && c.field() == i
		if present {
			if c.size() > size || c.count() > leaf.slots() || c.baseWidth() > 8 || c.byteAt(columnShiftOffset) > 63 || field.kind != bytesField && c.width() > 8 {
				return errValueColumns
			}
			stored = c.count()
		}
		if field.kind != bytesField {
			numbersSize += int(field.size)
		} else {
			for slot := range leaf.slots() {
				p := pair{length: uint64(field.size)}
				if slot < stored {
					if p = c.pair(slot); p.distance > uint64(heapSize) || p.length > p.distance {
						return errors.New("a value lies outside its heap")
					}
					if p.length > maxSharedSize {
						unshared[slot] += p.length
					}
				}
				lengths[slot] += p.length
			}
		}
		if present {
			c, size, left = c.next(), size-c.size(), left-1
		}
	}
	if left != 0 || size != 0 {
		return errValueColumns
	}
	for slot, length := range lengths[:leaf.slots()] {
		length += uint64(numbersSize)
		if length > entry.MaxValue || unshared[slot] > uint64(heapSize) || !fitsWidth(int(length), f.types.ValueWidth) {
			return errors.New("a value has an impossible length")
		}
	}
	return nil
}

// A columnBuilder gathers one field of a leaf's values.
type columnBuilder struct {
	numbers [fanOut]uint64 // or the lengths of bytes
	offsets [fanOut]int64  // of bytes, in the file
	count   int            // up to the last element that is not the default
}

// appendNumbers adds the column of a number field of size bytes.
func (b *columnBuilder) appendNumbers(dst []byte, field, size int) []byte {
	numbers := b.numbers[:b.count]
	// Numbers on both sides of zero lie close together only as signed ones.
	base, span := narrowest(numbers, 0)
	if signedBase, signedSpan := narrowest(numbers, 1<<(8*size-1)); signedSpan < span {
		base, span = signedBase, signedSpan
	}
	var used uint64
	for _, x := range numbers {
		used |= x - base
	}
	shift := bits.TrailingZeros64(used) % 64
	width := widthOf(span >> shift)

	dst = b.appendHeader(dst, field, width, shift, base)
	for _, x := range numbers {
		dst = appendNarrow(dst, (x-base)&lowBytes[size]>>shift, width)
	}
	return dst
}

// narrowest returns the least number and its distance to the greatest, in the
// order that numbers have with their sign bit flipped.
func narrowest(numbers []uint64, sign uint64) (base, span uint64) {
	least, greatest := numbers[0]^sign, numbers[0]^sign
	for _, x := range numbers {
		least, greatest = min(least, x^sign), max(greatest, x^sign)
	}
	return least ^ sign, greatest - least
}

// appendPairs adds the column of a bytes field to a leaf that starts at offset.
func (b *columnBuilder) appendPairs(dst []byte, field int, offset int64) []byte {
	base, _ := narrowest(b.numbers[:b.count], 0)
	var pairs [fanOut]pair
	width := 0
	for i := range b.count {
		pairs[i] = pair{uint64(offset - b.offsets[i]), b.numbers[i] - base}
		width = max(width, pairs[i].width())
	}
	dst = b.appendHeader(dst, field, width, 0, base)
	for _, p := range pairs[:b.count] {
		dst = appendPair(dst, p, width)
	}
	return dst
}

func (b *columnBuilder) appendHeader(dst []byte, field, width, shift int, base uint64) []byte {
	dst = append(dst, byte(field), byte(b.count), byte(widthOf(base)<<4|width), byte(shift))
	return appendNarrow(dst, base, widthOf(base))
}
