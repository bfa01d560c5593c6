package entry

import (
	"encoding/binary"
	"math"
)

// Word returns a number that orders as the first eight bytes of key do, padded
// with zeros. It is signed because AVX2 compares nothing else.
func Word(key []byte) int64 {
	if len(key) >= 8 {
		return int64(binary.BigEndian.Uint64(key)) ^ math.MinInt64
	}
	return shortWord(key)
}

// shortWord reads overlapping pieces, which spares a loop of unknown length.
func shortWord(key []byte) int64 {
	var word uint64
	switch n := uint(len(key)); {
	case n >= 4:
		word = uint64(binary.BigEndian.Uint32(key))<<32 | uint64(binary.BigEndian.Uint32(key[n-4:]))<<((64-8*n)&63)
	case n > 0:
		word = uint64(key[0])<<56 | uint64(key[n/2])<<((56-8*(n/2))&63) | uint64(key[n-1])<<((64-8*n)&63)
	}
	return int64(word) ^ math.MinInt64
}

// AppendWord appends the key of that width whose Word is word.
func AppendWord(dst []byte, word int64, width int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(word^math.MinInt64))[:len(dst)+min(width, 8)]
}
