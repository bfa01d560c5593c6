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

func shortWord(key []byte) int64 {
	var word uint64
	for i, b := range key {
		word |= uint64(b) << ((56 - 8*i) & 63)
	}
	return int64(word) ^ math.MinInt64
}

// AppendWord appends the key of that width whose Word is word.
func AppendWord(dst []byte, word int64, width int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(word^math.MinInt64))[:len(dst)+min(width, 8)]
}
