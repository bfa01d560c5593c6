package page

import (
	"bytes"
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
