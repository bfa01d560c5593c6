package page

import (
	"bytes"
	"encoding/binary"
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
	at := int(n.prefixLen)
	n.insertCell(i, headAt(key, at)|int64(len(key)-at), key[min(len(key), at+SummaryBytes):], value)
}

// ReplaceInline gives slotted entry i, which has no chain, a value that needs none.
func (n *Node) ReplaceInline(i int, key, value []byte) {
	offsets := n.offsets(int(n.count))
	start, end := int(offsets[i&63]&OffsetMask)+tailLen(n.summaries[i&63]), int(offsets[(i+1)&63])
	if end-start == len(value) {
		copyShort(n.Bytes()[start:end], value)
		return
	}
	n.removeCells(i, i+1)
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
	if replace && n.Level == 0 && e.KeyRef.Head|e.ValueRef.Head == 0 && !n.Spills(i) {
		n.ReplaceInline(i, e.Key, e.Value)
		return
	}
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
		n.removeCells(i, i+1)
	}
	n.insertCell(i, summarize(suffix, e.KeyRef.Head != 0), tail, value)
	if e.ValueRef.Head != 0 {
		n.offsets(int(n.count))[i+1] |= spilledValue
	}
}
