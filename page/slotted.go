package page

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/simd"
)

const (
	// SummaryBytes is how much of a key a slotted summary holds. Its last byte
	// is the length of the key past the prefix, or SpilledKey.
	SummaryBytes = 7
	// SpilledKey marks a key that is in a chain; its tail is the chain's Ref.
	SpilledKey = 255
	// MaxInlineKey is the longest key that stays in a node. It does not depend
	// on the prefix, so moving an entry between nodes never makes a chain.
	MaxInlineKey = SpilledKey - 1
	// maxPrefix leaves a spilled key more bytes than its summary holds.
	maxPrefix = MaxInlineKey - SummaryBytes
	// maxInlineEntry lets three entries share a node, so that a split always works.
	maxInlineEntry = 316

	// OffsetMask takes spilledValue off an offset.
	OffsetMask = 2*Size - 1
	// spilledValue, in the offset of a cell's end, marks its value as a Ref.
	spilledValue = 1 << 15

	// EntryOverhead is a summary and an offset.
	EntryOverhead   = 8 + 2
	slottedOverhead = HeaderSize + 2
)

// KeySpills reports whether a key of that length goes to a chain.
func KeySpills(keyLen int) bool { return keyLen > MaxInlineKey }

// ValueSpills reports whether a value goes to a chain.
func ValueSpills(keyLen, valueLen int) bool {
	return min(keyLen, MaxInlineKey)+valueLen > maxInlineEntry
}

// offsets returns the offsets of a slotted node of count entries: cell i runs
// from offset i to offset i+1. All 64 are within the slot.
func (n *Node) offsets(count int) *[64]uint16 {
	return (*[64]uint16)(unsafe.Pointer(&n.summaries[count&63]))
}

// Prefix returns what all the keys of a slotted node start with, in place.
func (n *Node) Prefix() []byte {
	at := slottedOverhead + EntryOverhead*int(n.count&63)
	return n.Bytes()[at : at+int(n.prefixLen)]
}

// summarize returns the summary of a key's bytes past the prefix.
func summarize(suffix []byte, spilled bool) int64 {
	if spilled {
		return entry.Word(suffix) | SpilledKey
	}
	return entry.Word(suffix)&^0xff | int64(len(suffix))
}

// headAt returns the summary of key's bytes from at on, without their length. Reading
// back from the key's end spares a branch on how many there are.
func headAt(key []byte, at int) int64 {
	if len(key) < 8 {
		return entry.Word(key[at:]) &^ 0xff
	}
	from := min(at, len(key)-8)
	return int64(binary.BigEndian.Uint64(key[from:])<<uint(8*(at-from)))&^0xff ^ least
}

// tailLen returns how many bytes of its cell a key takes.
func tailLen(summary int64) int {
	if uint8(summary) == SpilledKey {
		return refSize
	}
	return max(int(uint8(summary))-SummaryBytes, 0)
}

func (n *Node) tail(i int) []byte {
	start := int(n.offsets(int(n.count))[i&63] & OffsetMask)
	return n.span(start, start+tailLen(n.summaries[i&63]))
}

func (n *Node) slottedValue(i int) ([]byte, Ref) {
	offsets := n.offsets(int(n.count))
	start, end := offsets[i&63], offsets[(i+1)&63]
	value := n.span(int(start&OffsetMask)+tailLen(n.summaries[i&63]), int(end&OffsetMask))
	if end&spilledValue != 0 {
		return nil, refFrom(value)
	}
	return value, Ref{}
}

// KeyRef returns the chain that holds the key of entry i, if there is one.
func (n *Node) KeyRef(i int) Ref {
	if n.Kind != Slotted || uint8(n.summaries[i&63]) != SpilledKey {
		return Ref{}
	}
	return refFrom(n.tail(i)).asKey()
}

func (n *Node) appendInlineKey(dst []byte, i int) []byte {
	summary := n.summaries[i&63]
	dst = entry.AppendWord(append(dst, n.Prefix()...), summary, min(int(uint8(summary)), SummaryBytes))
	return append(dst, n.tail(i)...)
}

func (n *Node) searchSlotted(table *arena.Table, key []byte) (index int, found bool) {
	summaries, prefix := n.summaries[:min(n.count, Lanes)], n.Prefix()
	switch bytes.Compare(key[:min(len(key), len(prefix))], prefix) {
	case -1:
		return 0, false
	case +1:
		return len(summaries), false
	}
	suffix := key[min(len(prefix), len(key)):]
	head := entry.Word(suffix) &^ 0xff
	if len(suffix) <= SummaryBytes {
		// Counting those at or below finds the later of two equal summaries,
		// which a branch has when a separator is its bare prefix.
		summary := head | int64(len(suffix))
		index = simd.Rank(summaries, summary+1)
		if index > 0 && summaries[index-1] == summary {
			return index - 1, true
		}
		return index, false
	}
	// Longer keys with the same head tie, and are in the order of their tails.
	index = simd.Rank(summaries, head|(SummaryBytes+1))
	end := index
	for end < len(summaries) && summaries[end]&^0xff == head {
		end++
	}
	for index < end {
		middle, order := (index+end)/2, 0
		if uint8(summaries[middle]) == SpilledKey {
			order = n.KeyRef(middle).Compare(table, key)
		} else {
			order = bytes.Compare(n.tail(middle), suffix[SummaryBytes:])
		}
		switch {
		case order == 0:
			return middle, true
		case order < 0:
			index = middle + 1
		default:
			end = middle
		}
	}
	return index, false
}

// sharedBytes returns how many of their high bytes two words have in common.
func sharedBytes(a, b int64) int { return bits.LeadingZeros64(uint64(a^b)) / 8 }

// SharedLen returns how many leading bytes a and b have in common.
func SharedLen(a, b []byte) int {
	n := min(len(a), len(b))
	if n < 8 {
		return min(sharedBytes(entry.Word(a), entry.Word(b)), n)
	}
	for i := 0; ; i += 8 {
		i = min(i, n-8) // the last word overlaps the one before
		differ := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:])
		if differ != 0 || i == n-8 {
			return i + bits.TrailingZeros64(differ)/8
		}
	}
}
