package page

import (
	"encoding/binary"
	"unsafe"
)

// A Mould is where a node is put together, with room to write too much.
type Mould struct {
	node Node
	_    [3 * wideBlock]byte
}

// cast makes dst a node of some of src's entries, under a prefix of that length. If that is
// shorter than src's, they must be all.
func (m *Mould) cast(dst, src *Node, from, to, prefixLen int) {
	if m.start(src, from, to-from, prefixLen); prefixLen >= int(src.prefixLen) {
		m.node.castShorter(src, from)
	} else {
		m.node.castLonger(src, 0)
	}
	dst.copyUpTo(&m.node, m.node.Used())
}

// start readies the mould for so many entries, the first of which is src's at an index.
func (m *Mould) start(src *Node, from, count, prefixLen int) {
	n, first := &m.node, src.firstKey()
	src.Layout().Format(n, int(src.Level))
	n.count, n.prefixLen = uint8(count), uint8(prefixLen)
	at := slottedOverhead + EntryOverhead*count
	src.AppendKey(nil, n.Bytes()[at:at], from+first) // it starts with the prefix
	if n.offsets(count)[0] = uint16(at + prefixLen); first > 0 {
		n.summaries[0], n.offsets(count)[1] = least, uint16(at+prefixLen+EdgeSize)
		n.SetEdge(0, src.Edge(from))
	}
}

// castShorter fills a mould with src's entries from one on, less the first bytes of each suffix.
func (n *Node) castShorter(src *Node, from int) {
	count, skip := int(n.count), int(n.prefixLen-src.prefixLen)
	offsets, cells := n.offsets(count), src.offsets(int(src.count))
	// Moving as much for every cell spares most a missed branch.
	at, usual := int(offsets[n.firstKey()]), min(3*(src.Used()-int(cells[0]))/(2*int(src.count)), 2*wideBlock)
	for k := n.firstKey(); k < count; k++ {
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

// castLonger puts src's entries in a mould from an index on. Each suffix gains what the prefix lost.
func (n *Node) castLonger(src *Node, first int) {
	offsets, cells, extra := n.offsets(int(n.count)), src.offsets(int(src.count)), src.Prefix()[n.prefixLen:]
	inHead := min(len(extra), SummaryBytes)
	at, extraHead, extraTail := int(offsets[(first+n.firstKey())&63]&OffsetMask), uint64(headAt(extra, 0)^least), extra[inHead:]
	for k := n.firstKey(); k < int(src.count); k++ {
		summary := src.summaries[k&63]
		head, length := uint64(summary^least)&^0xff, uint8(summary)+uint8(len(extra))
		n.summaries[(first+k)&63] = int64(extraHead|head>>(8*inHead))&^0xff ^ least | int64(length)
		moveBlocks(n.address(at), unsafe.Pointer(unsafe.SliceData(extraTail)), len(extraTail))
		binary.BigEndian.PutUint64((*[8]byte)(n.address(at + len(extraTail)))[:], head<<(8*(SummaryBytes-inHead)))
		at += int(tailLens[length] - tailLens[uint8(summary)])
		start, next := int(cells[k&63]&OffsetMask), cells[(k+1)&63]
		moveBlocks(n.address(at), src.address(start), int(next&OffsetMask)-start)
		at += int(next&OffsetMask) - start
		offsets[(first+k+1)&63] = uint16(at) | next&spilledValue
	}
}
