package page

// Trim is Remove for a long range, which may start at a branch's first entry. The
// separator that then comes first goes too. Some entry must be left.
func (n *Node) Trim(i, j int) {
	switch {
	case i == j:
	case n.Level > 0 && i == 0:
		n.SetEdge(0, n.Edge(j))
		n.Remove(1, j+1)
	case n.Level == 0 && n.Kind == Fixed:
		n.trimWords(i, j)
	default:
		n.Remove(i, j)
	}
}

// trimWords moves the entries whose places are past the new count to the places of
// those that go.
func (n *Node) trimWords(i, j int) {
	summaries, mask := n.fixed().summaries[:n.count], n.placeMask()
	n.count -= uint8(j - i)
	// Both are listed first, since a branch on either would often be missed.
	var holes, movers [128]uint8
	open, count := 0, uint16(n.count)
	for _, summary := range summaries[i:j] {
		holes[open&127] = uint8(summary & mask)
		open += oneIf(summary&mask < count)
	}
	copy(summaries[i:], summaries[j:])
	open = 0
	for k, summary := range summaries[:count] {
		movers[open&127] = uint8(k)
		open += oneIf(summary&mask >= count)
	}
	for k, mover := range movers[:open] {
		summary := &summaries[mover]
		n.takeWord(uint16(holes[k]), n, *summary&mask)
		*summary = *summary&^mask | uint16(holes[k])
	}
}

// takeWord copies the key and the value from a place of one fixed leaf to a place of another.
func (n *Node) takeWord(to uint16, src *Node, from uint16) {
	n.keys()[to] = src.keys()[from]
	if n.valueWidth == 8 { // the commonest width is spared a call
		*(*uint64)(n.address(int(FixedEdgesAt) + 8*int(to))) = *(*uint64)(src.address(int(FixedEdgesAt) + 8*int(from)))
	} else if n.valueWidth > 0 {
		copy(n.valueIn(int(to)), src.valueIn(int(from)))
	}
}

// Shed moves so many of a fixed leaf's entries to a neighbour that has room: its last to
// one above it, or its first to one below. A leaf that sheds all is of no further use.
func (n *Node) Shed(count int, to *Node, above bool) {
	first, had, summaries, mask := 0, int(to.count), &to.fixed().summaries, n.placeMask()
	added := summaries[had:][:count]
	if above {
		first, added = int(n.count)-count, summaries[:count]
		copy(summaries[count:], summaries[:had])
	}
	for k, summary := range n.fixed().summaries[first:][:count] {
		added[k] = uint16(had + k)
		to.takeWord(added[k], n, summary&mask)
	}
	to.count += uint8(count)
	if to.rescale(); count < int(n.count) {
		n.trimWords(first, first+count)
		n.rescale()
	}
}
