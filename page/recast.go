package page

// A slotted node with no key in a chain can be halved, merged or given another prefix without
// a draft, whose whole keys cost several times as much to make and take apart again.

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
	count, offsets := n.Count(), n.offsets(int(n.count))
	cut = shortestNear(count/2, 1, count, func(cut int) int { // up to 15 bytes, for which it needs no branch
		a, b := n.summaries[(cut-1)&63], n.summaries[cut&63]
		inHeads := sharedBytes(a|0xff, b&^0xff)
		inTails := sharedBytes(int64(n.wordAt(int(offsets[(cut-1)&63]&OffsetMask))), int64(n.wordAt(int(offsets[cut&63]&OffsetMask))))
		return min(inHeads+inTails&-oneIf(inHeads == SummaryBytes), int(uint8(a)))
	})
	return cut, n.AppendKey(nil, m.node.Bytes()[:0], cut)[:int(n.prefixLen)+n.sharedSuffix(cut-1, cut)+1]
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

// MakeRoom gives a slotted node the prefix that its keys share with one more, if that key and its
// value then fit. Otherwise it changes nothing.
func (n *Node) MakeRoom(key []byte, valueLen int) (done bool) {
	first, count, was := n.firstKey(), n.Count(), int(n.prefixLen)
	if n.Kind != Slotted || count <= first || count == Lanes || !n.HasInlineKeys() || KeySpills(len(key)) {
		return false
	}
	var m Mould
	prefixLen := SharedLen(n.Prefix(), key)
	if prefixLen == was {
		prefixLen = SharedLen(n.AppendKey(nil, m.node.Bytes()[:0], first)[:n.commonLen(first, count)], key)
	}
	used := slottedOverhead + prefixLen + n.entriesUnder(prefixLen) + EntryOverhead + int(tailLens[uint8(len(key)-prefixLen)]) + valueLen
	if used <= Size {
		m.cast(n, n, 0, count, prefixLen)
	}
	return used <= Size
}

// entriesUnder returns the space that a node's entries would take under a prefix of that length.
func (n *Node) entriesUnder(prefixLen int) int {
	bytes, longer := n.slottedBytes(0, n.Count()), uint8(int(n.prefixLen)-prefixLen)
	for _, summary := range n.summaries[n.firstKey():n.Count()] {
		bytes += int(tailLens[uint8(summary)+longer]) - int(tailLens[uint8(summary)])
	}
	return bytes
}

// CanAbsorb reports whether a leaf can take all the entries of the next without a draft.
func (n *Node) CanAbsorb(next *Node) bool {
	if n.Count()+next.Count() > n.Layout().capacity() {
		return false
	}
	if n.Kind == Fixed {
		return true
	}
	prefixLen := SharedLen(n.Prefix(), next.Prefix())
	return n.HasInlineKeys() && next.HasInlineKeys() && slottedOverhead+prefixLen+n.entriesUnder(prefixLen)+next.entriesUnder(prefixLen) <= Size
}

// Absorb appends the entries of the next leaf, which is then of no further use.
func (n *Node) Absorb(next *Node) {
	if n.Kind == Fixed {
		next.Shed(next.Count(), n, false)
		return
	}
	var m Mould
	prefixLen := SharedLen(n.Prefix(), next.Prefix())
	m.start(n, 0, n.Count()+next.Count(), prefixLen)
	m.node.castLonger(n, 0)
	m.node.castLonger(next, n.Count())
	n.copyUpTo(&m.node, m.node.Used())
}

// firstKey is the first entry that has a key.
func (n *Node) firstKey() int { return min(int(n.Level), 1) }

// commonLen returns the longest prefix that a node of these entries could have.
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
