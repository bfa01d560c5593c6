package view

import (
	"bytes"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A bound is an entry.Gap that owns its key, and allocates only for a long one
// that is not already a string.
type bound struct {
	long     string
	short    [22]byte
	shortLen uint8
	side     entry.Side
}

func boundAt(key []byte, side entry.Side) (b bound) {
	b.set(key, side)
	return b
}

// set sets a bound that has no key.
func (b *bound) set(key []byte, side entry.Side) {
	if b.side = side; len(key) <= len(b.short) {
		b.shortLen = uint8(copy(b.short[:], key))
	} else {
		b.long = string(key)
	}
}

// boundAbove returns the bound above every key that starts with prefix.
func boundAbove(prefix []byte) bound {
	n := len(prefix)
	for n > 0 && prefix[n-1] == 0xff {
		n--
	}
	if n == 0 {
		return bound{side: entry.End}
	}
	var b bound
	if n <= len(b.short) {
		b = boundAt(prefix[:n], entry.Before)
		b.short[n-1]++
		return b
	}
	next := bytes.Clone(prefix[:n])
	next[n-1]++
	return boundAt(next, entry.Before)
}

// gap returns the bound as a gap, whose key is for reading.
func (b *bound) gap() entry.Gap {
	if b.long != "" {
		return entry.Gap{Key: textOf(&b.long), Side: b.side}
	}
	return entry.Gap{Key: b.short[:b.shortLen], Side: b.side}
}
