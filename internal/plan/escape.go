package plan

import (
	"bytes"
	"encoding/binary"
)

// Within a key, text ends with a terminator, which sorts below all that could
// continue it. The bytes 0 and 1 are written as 1 1 and 1 2 to make room.
const (
	terminator = 0
	escape     = 1
)

func appendEscaped(dst []byte, text string) []byte {
	from := len(dst)
	dst = append(dst, text...)
	if !hasZeroOrOne(dst[from:]) {
		return append(dst, terminator)
	}
	dst = dst[:from]
	for i := range len(text) {
		if c := text[i]; c <= escape {
			dst = append(dst, escape, c+1)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, terminator)
}

func hasZeroOrOne(b []byte) bool {
	const ones = 0x0101010101010101
	for ; len(b) >= 8; b = b[8:] {
		// Only a byte below 2 can be the first to borrow.
		if x := binary.LittleEndian.Uint64(b); (x-2*ones)&^x&(0x80*ones) != 0 {
			return true
		}
	}
	for _, c := range b {
		if c <= escape {
			return true
		}
	}
	return false
}

// readEscaped returns a copy of the text in the first n bytes of src.
func readEscaped(src []byte, flip byte) (text []byte, n int, err error) {
	end := bytes.IndexByte(src, terminator^flip)
	if end < 0 {
		return nil, 0, errShort
	}
	text = Clone(src[:end])
	if flip != 0 {
		invert(text)
	}
	kept := bytes.IndexByte(text, escape)
	if kept < 0 {
		return text, end + 1, nil
	}
	for i := kept; i < end; i++ {
		c := text[i]
		if c == escape {
			if i++; i == end || text[i]-1 > escape {
				return nil, 0, errMalformed
			}
			c = text[i] - 1
		}
		text[kept] = c
		kept++
	}
	return text[:kept], end + 1, nil
}
