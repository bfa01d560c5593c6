package page

import (
	"bytes"
	"encoding/binary"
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

// slottedBytes returns the space that the entries from i up to j take.
func (n *Node) slottedBytes(i, j int) int {
	offsets := n.offsets(int(n.count))
	return EntryOverhead*(j-i) + int(offsets[j&63]&OffsetMask) - int(offsets[i&63]&OffsetMask)
}

// cellLen returns the size of e's cell under a prefix of that length.
func (e *Entry) cellLen(prefixLen int) int {
	tail, value := max(len(e.Key)-prefixLen-SummaryBytes, 0), len(e.Value)
	if e.KeyRef.Head != 0 {
		tail = refSize
	}
	if e.ValueRef.Head != 0 {
		value = refSize
	}
	return tail + value
}

func (n *Node) acceptsSlotted(i int, replace bool, e *Entry) bool {
	free := Size - n.Used()
	if replace {
		free += n.slottedBytes(i, i+1)
	} else if n.count >= Lanes {
		return false
	}
	return EntryOverhead+e.cellLen(int(n.prefixLen)) <= free && bytes.HasPrefix(e.Key, n.Prefix())
}

func (n *Node) putSlotted(i int, replace bool, e *Entry) {
	size := e.cellLen(int(n.prefixLen))
	if replace && n.slottedBytes(i, i+1) != EntryOverhead+size {
		n.removeSlotted(i, i+1)
		replace = false
	}
	if !replace {
		n.openCell(i, size)
	}
	offsets := n.offsets(int(n.count))
	suffix, at := e.Key[n.prefixLen:], int(offsets[i]&OffsetMask)
	cell := n.Bytes()[at : at+size]
	n.summaries[i] = summarize(suffix, e.KeyRef.Head != 0)
	if e.KeyRef.Head != 0 {
		cell = e.KeyRef.put(cell)
	} else if len(suffix) > SummaryBytes {
		cell = cell[copy(cell, suffix[SummaryBytes:]):]
	}
	offsets[i+1] = uint16(at + size)
	if e.ValueRef.Head != 0 {
		e.ValueRef.put(cell)
		offsets[i+1] |= spilledValue
	} else {
		copy(cell, e.Value)
	}
}

// openCell makes room for a summary, an offset and a cell of that size at i.
func (n *Node) openCell(i, size int) {
	count, b := int(n.count), n.Bytes()
	old, moved := n.offsets(count), n.offsets(count+1)
	prefixAt, cellAt, end := slottedOverhead+EntryOverhead*count, int(old[i]&OffsetMask), int(old[count]&OffsetMask)
	if i < count {
		copy(b[cellAt+EntryOverhead+size:], b[cellAt:end])
	}
	copy(b[prefixAt+EntryOverhead:], b[prefixAt:cellAt])
	moveOffsetsUp(moved[i+2:count+2], old[i+1:], EntryOverhead+size)
	moveOffsetsUp(moved[:i+1], old[:], EntryOverhead)
	if i < count {
		copy(n.summaries[i+1:], n.summaries[i:count])
	}
	n.count++
}

func (n *Node) removeSlotted(i, j int) {
	count, gone, b := int(n.count), j-i, n.Bytes()
	old, moved := n.offsets(count), n.offsets(count-gone)
	prefixAt, freed := slottedOverhead+EntryOverhead*count, EntryOverhead*gone
	cellAt, next, end := int(old[i]&OffsetMask), int(old[j]&OffsetMask), int(old[count]&OffsetMask)
	copy(n.summaries[i:], n.summaries[j:count])
	moveOffsetsDown(moved[:i+1], old[:], freed)
	moveOffsetsDown(moved[i+1:count-gone+1], old[j+1:], freed+next-cellAt)
	copy(b[prefixAt-freed:], b[prefixAt:cellAt])
	copy(b[cellAt-freed:], b[next:end])
	n.count -= uint8(gone)
}

// Offsets change as they move, four to a word, since no sum carries or borrows.
// Moving them with the rest and changing them afterwards stalls on the stores.
const fourOnes = 0x0001_0001_0001_0001

func fourAt(offsets []uint16, i int) *uint64 { return (*uint64)(unsafe.Pointer(&offsets[i])) }

func moveOffsetsUp(dst, src []uint16, by int) {
	i := len(dst)
	for ; i >= 4; i -= 4 {
		*fourAt(dst, i-4) = *fourAt(src, i-4) + fourOnes*uint64(by)
	}
	for ; i > 0; i-- {
		dst[i-1] = src[i-1] + uint16(by)
	}
}

func moveOffsetsDown(dst, src []uint16, by int) {
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		*fourAt(dst, i) = *fourAt(src, i) - fourOnes*uint64(by)
	}
	for ; i < len(dst); i++ {
		dst[i] = src[i] - uint16(by)
	}
}

// endsBelowSlotted compares with the last key alone, where it can.
func (n *Node) endsBelowSlotted(table *arena.Table, key []byte) bool {
	last, prefix := n.Count()-1, n.Prefix()
	if summary := n.summaries[last&63]; bytes.HasPrefix(key, prefix) && uint8(summary) != SpilledKey {
		suffix := key[len(prefix):]
		if head := entry.Word(suffix) &^ 0xff; head != summary&^0xff {
			return head > summary
		}
		if len(suffix) > SummaryBytes && uint8(summary) > SummaryBytes {
			return bytes.Compare(suffix[SummaryBytes:], n.tail(last)) > 0
		}
		return len(suffix) > int(uint8(summary))
	}
	index, _ := n.searchSlotted(table, key)
	return index > last
}

// SharedLen returns how many leading bytes a and b have in common.
func SharedLen(a, b []byte) int {
	i, n := 0, min(len(a), len(b))
	for i+8 <= n && binary.LittleEndian.Uint64(a[i:]) == binary.LittleEndian.Uint64(b[i:]) {
		i += 8
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
