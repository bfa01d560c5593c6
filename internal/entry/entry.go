// Package entry holds what every engine agrees on about encoded entries: how
// large they may be, and how a range of keys is written down.
package entry

import (
	"bytes"
	"fmt"

	"github.com/offheap-go/bbtree/internal/fault"
)

// The largest encoded key and value.
const (
	MaxKey   = 64 << 10
	MaxValue = 64 << 20
)

// CheckSize refuses an entry that is past the limits.
func CheckSize(keyLen, valueLen int) error {
	if keyLen > MaxKey {
		return fmt.Errorf("%w: the key takes %d bytes, and the limit is %d", fault.ErrTooLarge, keyLen, MaxKey)
	}
	if valueLen > MaxValue {
		return fmt.Errorf("%w: the value takes %d bytes, and the limit is %d", fault.ErrTooLarge, valueLen, MaxValue)
	}
	return nil
}

// A Side says where a Gap lies.
type Side int8

// The sides, in key order.
const (
	Start  Side = iota // below every key
	Before             // just below Key
	After              // just above Key
	End                // above every key
)

// A Gap is a place between keys. Two gaps bound a range, whichever of its ends
// are inclusive or open. Key may have any length and need not be stored.
type Gap struct {
	Key  []byte
	Side Side
}

// Keyed reports whether the gap lies beside a key, not at an end of the order.
func (g Gap) Keyed() bool { return g.Side == Before || g.Side == After }

// Compare orders gaps as cmp.Compare does numbers.
func (g Gap) Compare(h Gap) int {
	if g.Keyed() && h.Keyed() {
		if c := bytes.Compare(g.Key, h.Key); c != 0 {
			return c
		}
	}
	return int(g.Side - h.Side)
}
