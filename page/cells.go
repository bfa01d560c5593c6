package page

import "unsafe"

// These are the twins of the kernels that edit a slotted node.

// insertCellGo inserts an entry that fits before entry i.
func (n *Node) insertCellGo(i int, summary int64, tail, value []byte) {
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

// removeCellsGo takes out the entries from i up to j.
func (n *Node) removeCellsGo(i, j int) {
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
