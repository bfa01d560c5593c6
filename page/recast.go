package page

import (
	"encoding/binary"
	"unsafe"
)

// A slotted leaf with no key in a chain can be halved, or given another prefix, without a
// draft, whose whole keys cost several times as much to make and take apart again.

// A Mould is where a leaf is put together, with room to write too much.
type Mould struct {
	node Node
	_    [3 * wideBlock]byte
}

// HasInlineKeys reports whether no key of a slotted node is in a chain.
func (n *Node) HasInlineKeys() bool {
	var carry uint
	for _, summary := range n.summaries[:n.Count()] {
		carry |= uint(uint8(summary)) + 1
	}
	return carry <= SpilledKey
}

// Halves returns where to cut a leaf of two entries or more, and the separator there,
// which is in the mould.
func (m *Mould) Halves(n *Node) (cut int, separator []byte) {
	count := n.Count()
	cut, shared := shortestNear(count/2, 1, count, func(cut int) int { return n.sharedSuffix(cut-1, cut) })
	return cut, n.AppendKey(nil, m.node.Bytes()[:0], cut)[:int(n.prefixLen)+shared+1]
}

// Halve moves a leaf's entries from a cut on to another node. Each half gets all the prefix
// that its keys share. That takes less space than the entries that it loses.
func (m *Mould) Halve(n *Node, cut int, upper *Node) {
	count := n.Count()
	if prefixLen := n.commonLen(cut, count); prefixLen > int(n.prefixLen) {
		m.cast(upper, n, cut, count, prefixLen)
	} else {
		upper.CopyFrom(n)
		upper.removeCells(0, cut)
	}
	if prefixLen := n.commonLen(0, cut); prefixLen > int(n.prefixLen) {
		m.cast(n, n, 0, cut, prefixLen)
	} else {
		n.removeCells(cut, count)
	}
}

// PrefixFor returns the length of the prefix that a leaf with entries would share with key,
// and whether it then has room for the key and its value.
func (n *Node) PrefixFor(key []byte, valueLen int) (prefixLen int, fits bool) {
	count, was := n.Count(), int(n.prefixLen)
	if prefixLen = SharedLen(n.Prefix(), key); prefixLen == was {
		var space KeySpace
		prefixLen = SharedLen(n.AppendKey(nil, space[:0], 0)[:n.commonLen(0, count)], key)
	}
	used := n.Used() + prefixLen - was + EntryOverhead + int(tailLens[uint8(len(key)-prefixLen)]) + valueLen
	for _, summary := range n.summaries[:count] {
		used += int(tailLens[uint8(int(summary)+was-prefixLen)]) - int(tailLens[uint8(summary)])
	}
	return prefixLen, used <= Size && count < Lanes
}

// SetPrefix gives a leaf the prefix that PrefixFor found to fit.
func (m *Mould) SetPrefix(n *Node, prefixLen int) { m.cast(n, n, 0, n.Count(), prefixLen) }

// commonLen returns the longest prefix that a leaf of these entries could have.
func (n *Node) commonLen(from, to int) int {
	return min(int(n.prefixLen)+n.sharedSuffix(from, to-1), maxPrefix)
}

// sharedSuffix returns how many bytes past the prefix two keys have in common.
func (n *Node) sharedSuffix(i, j int) int {
	a, b, offsets := n.summaries[i&63], n.summaries[j&63], n.offsets(int(n.count))
	shared, shorter := sharedBytes(a|0xff, b&^0xff), min(int(uint8(a)), int(uint8(b)))
	if shared == SummaryBytes {
		shared += mismatch(n.address(int(offsets[i&63]&OffsetMask)), n.address(int(offsets[j&63]&OffsetMask)), int(tailLens[uint8(shorter)]))
	}
	return min(shared, shorter)
}

// cast makes dst a leaf of some of src's entries, under a prefix of that length.
func (m *Mould) cast(dst, src *Node, from, to, prefixLen int) {
	n, count := &m.node, to-from
	src.Layout().Format(n, 0)
	n.count, n.prefixLen = uint8(count), uint8(prefixLen)
	at := slottedOverhead + EntryOverhead*count
	src.AppendKey(nil, n.Bytes()[at:at], from) // it starts with the prefix
	n.offsets(count)[0] = uint16(at + prefixLen)
	if skip := prefixLen - int(src.prefixLen); skip >= 0 {
		n.castShorter(src, from, skip)
	} else {
		n.castLonger(src, src.Prefix()[prefixLen:])
	}
	dst.copyUpTo(n, n.Used())
}

// castShorter fills a mould with src's entries from one on, less the first bytes of each suffix.
func (n *Node) castShorter(src *Node, from, skip int) {
	count := int(n.count)
	offsets, cells := n.offsets(count), src.offsets(int(src.count))
	// Moving as much for every cell spares most a missed branch.
	at, usual := int(offsets[0]), min(3*(src.Used()-int(cells[0]))/(2*int(src.count)), 2*wideBlock)
	for k := range count {
		summary, start, next := src.summaries[(from+k)&63], int(cells[(from+k)&63]&OffsetMask), cells[(from+k+1)&63]
		length := uint8(summary) - uint8(skip)
		n.summaries[k&63] = int64(src.headPast(uint64(summary^least), start, skip)&leading[length]) ^ least | int64(length)
		start += int(tailLens[uint8(summary)] - tailLens[length])
		size := int(next&OffsetMask) - start
		moveBlocks(n.address(at), src.address(start), max(size, usual))
		at += size
		offsets[(k+1)&63] = uint16(at) | next&spilledValue
	}
}

// castLonger fills a mould with src's entries, with extra before each suffix.
func (n *Node) castLonger(src *Node, extra []byte) {
	offsets, cells := n.offsets(int(n.count)), src.offsets(int(n.count))
	inHead := min(len(extra), SummaryBytes)
	at, extraHead, extraTail := int(offsets[0]), uint64(headAt(extra, 0)^least), extra[inHead:]
	for k, summary := range src.summaries[:n.count] {
		head, length := uint64(summary^least)&^0xff, uint8(summary)+uint8(len(extra))
		n.summaries[k&63] = int64(extraHead|head>>(8*inHead))&^0xff ^ least | int64(length)
		moveBlocks(n.address(at), unsafe.Pointer(unsafe.SliceData(extraTail)), len(extraTail))
		binary.BigEndian.PutUint64((*[8]byte)(n.address(at + len(extraTail)))[:], head<<(8*(SummaryBytes-inHead)))
		at += int(tailLens[length] - tailLens[uint8(summary)])
		start, next := int(cells[k&63]&OffsetMask), cells[(k+1)&63]
		moveBlocks(n.address(at), src.address(start), int(next&OffsetMask)-start)
		at += int(next&OffsetMask) - start
		offsets[(k+1)&63] = uint16(at) | next&spilledValue
	}
}
