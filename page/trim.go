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
