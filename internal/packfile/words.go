package packfile

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// A wordBlock holds keys that are numbers, as differences from the first. The
// top 16 bits that the differences use are the heads, and all but the low zeros
// of the rest are the tails. Heads that count 0, 1, 2, ... are not stored.
type wordBlock struct{ block }

// The rest of a word block's header.
const (
	headShiftOffset = 4
	tailShiftOffset = 5
	baseOffset      = 6
	wordHeaderSize  = 14
)

func (b wordBlock) headShift() uint { return uint(b.byteAt(headShiftOffset)) & 63 }
func (b wordBlock) tailShift() uint { return uint(b.byteAt(tailShiftOffset)) & 63 }
func (b wordBlock) base() uint64    { return b.wordAt(baseOffset) }
func (b wordBlock) heads() spot     { return b.plus(wordHeaderSize) }
func (b wordBlock) tails() spot     { return b.plus(wordHeaderSize + b.slots()*b.headWidth()) }
func (b wordBlock) keysEnd() int    { return wordHeaderSize + b.keyColumnsSize() }

func (b wordBlock) head(slot int) uint64 {
	if b.headWidth() == 0 {
		return uint64(slot)
	}
	return b.heads().narrow(slot, b.headWidth())
}

func (b wordBlock) tail(slot int) uint64 {
	return b.tails().narrow(slot, b.tailWidth()) << b.tailShift()
}

func (b wordBlock) word(slot int) uint64 {
	return b.base() + b.head(slot)<<b.headShift() + b.tail(slot)
}

// floor returns the last slot whose key is at most word, which must not be
// below the first, and whether the two are equal.
func (b wordBlock) floor(word uint64) (slot int, equal bool) {
	head := (word - b.base()) >> b.headShift()
	tail := word - b.base() - head<<b.headShift()
	slot = max(firstAtLeast(b.heads(), b.headWidth(), 1, b.slots(), min(head, 1<<16)+1)-1, 0)
	for ; b.head(slot) == head; slot-- {
		if t := b.tail(slot); t <= tail || slot == 0 {
			return slot, t == tail
		}
	}
	return slot, false
}

// verify checks the keys of a block with size bytes before its checksum.
func (b wordBlock) verify(size int, first []byte) error {
	if size < wordHeaderSize || b.headWidth() > 2 || b.tailWidth() > 6 || b.headWidth() < 2 && b.tailWidth() > 0 || b.keysEnd() > size ||
		b.byteAt(headShiftOffset) >= max(8*len(first), 1) || b.byteAt(tailShiftOffset) > b.byteAt(headShiftOffset) {
		return errKeyColumns
	}
	if b.base() != toWord(first) || b.head(0) != 0 || b.tail(0) != 0 {
		return errors.New("its first key is not the one that its parent names")
	}
	room := lowBytes[len(first)] - b.base()
	shift, previous := b.headShift(), uint64(0)
	for slot := 1; slot < b.slots(); slot++ {
		head, tail := b.head(slot), b.tail(slot)
		difference := head<<shift + tail
		if head > room>>shift || tail>>shift != 0 || difference > room || difference <= previous {
			return errKeyOrder
		}
		previous = difference
	}
	return nil
}

// appendWordKeys starts a block with these keys.
func appendWordKeys(dst []byte, keys *keyList) []byte {
	var space [fanOut]uint64
	differences := space[:keys.len()]
	base, used := toWord(keys.at(0)), uint64(0)
	for i := range differences {
		differences[i] = toWord(keys.at(i)) - base
		used |= differences[i]
	}
	last := differences[len(differences)-1]
	tailShift := bits.TrailingZeros64(used) % 64
	headShift := max(tailShift, bits.Len64(last)-16)
	headWidth, tailWidth := widthOf(last>>headShift), (headShift-tailShift+7)/8
	if last>>tailShift == uint64(len(differences)-1) {
		headWidth = 0
	}

	dst = append(dst, byte(len(differences)), byte(headWidth), byte(tailWidth), 0, byte(headShift), byte(tailShift))
	dst = le.AppendUint64(dst, base)
	for _, d := range differences {
		dst = appendNarrow(dst, d>>headShift, headWidth)
	}
	for _, d := range differences {
		dst = appendNarrow(dst, d&(1<<headShift-1)>>tailShift, tailWidth)
	}
	return dst
}

// toWord reads up to 8 bytes as a big-endian number, which orders as they do.
func toWord(key []byte) (word uint64) {
	switch len(key) {
	case 8:
		return binary.BigEndian.Uint64(key)
	case 4:
		return uint64(binary.BigEndian.Uint32(key))
	}
	for _, c := range key {
		word = word<<8 | uint64(c)
	}
	return word
}

func appendWord(dst []byte, word uint64, width int) []byte {
	return appendNarrow(dst, bits.ReverseBytes64(word)>>(uint(64-8*width)&63), width)
}
