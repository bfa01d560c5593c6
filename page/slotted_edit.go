package page

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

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
	return n.hasSpace(i, replace, e.cellLen(int(n.prefixLen))) && bytes.HasPrefix(e.Key, n.Prefix())
}

func (n *Node) hasSpace(i int, replace bool, cellLen int) bool {
	count := int(n.count)
	free := Size - int(n.offsets(count)[count&63]&OffsetMask)
	if replace {
		return EntryOverhead+cellLen <= free+n.slottedBytes(i, i+1)
	}
	return EntryOverhead+cellLen <= free && count < Lanes
}

// TakesInline is Accepts for the place that a search of a slotted leaf gave, where
// neither the entry nor the one that it replaces has a chain.
func (n *Node) TakesInline(i int, replace bool, key []byte, valueLen int) bool {
	if !n.hasSpace(i, replace, max(len(key)-int(n.prefixLen)-SummaryBytes, 0)+valueLen) {
		return false
	}
	if replace {
		return !n.Spills(i)
	}
	return 0 < i && i < int(n.count) || bytes.HasPrefix(key, n.Prefix())
}

// InsertInline inserts an entry that has no chain before slotted entry i.
func (n *Node) InsertInline(i int, key, value []byte) {
	suffix := key[n.prefixLen:]
	n.insertCell(i, summarize(suffix, false), suffix[min(len(suffix), SummaryBytes):], value)
}

// ReplaceInline gives slotted entry i, which has no chain, a value that needs none.
func (n *Node) ReplaceInline(i int, key, value []byte) {
	offsets := n.offsets(int(n.count))
	start, end := int(offsets[i&63]&OffsetMask)+tailLen(n.summaries[i&63]), int(offsets[(i+1)&63])
	if end-start == len(value) {
		copyShort(n.Bytes()[start:end], value)
		return
	}
	n.removeSlotted(i, i+1)
	n.InsertInline(i, key, value)
}

// copyShort spares the commonest width of value a call.
func copyShort(dst, value []byte) {
	if len(value) == 8 {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(value))
	} else {
		copy(dst, value)
	}
}

func (n *Node) putSlotted(i int, replace bool, e *Entry) {
	var refs [2][refSize]byte
	suffix := e.Key[n.prefixLen:]
	tail, value := suffix[min(len(suffix), SummaryBytes):], e.Value
	if e.KeyRef.Head != 0 {
		tail = refs[0][:]
		e.KeyRef.put(tail)
	}
	if e.ValueRef.Head != 0 {
		value = refs[1][:]
		e.ValueRef.put(value)
	}
	if replace {
		n.removeSlotted(i, i+1)
	}
	n.insertCell(i, summarize(suffix, e.KeyRef.Head != 0), tail, value)
	if e.ValueRef.Head != 0 {
		n.offsets(int(n.count))[i+1] |= spilledValue
	}
}

func (n *Node) insertCell(i int, summary int64, tail, value []byte) {
	n.openCell(i, len(tail)+len(value))
	offsets := n.offsets(int(n.count))
	at := int(offsets[i] & OffsetMask)
	n.summaries[i] = summary
	at += copy(n.Bytes()[at:], tail)
	copyShort(n.Bytes()[at:], value)
	offsets[i+1] = uint16(at + len(value))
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
