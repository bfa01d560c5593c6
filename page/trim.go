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
	summaries, keys, mask := n.fixed().summaries[:n.count], n.keys(), n.placeMask()
	n.count -= uint8(j - i)
	var holes [WideEntries]uint8
	open, count := 0, uint16(n.count)
	for _, summary := range summaries[i:j] {
		if holes[open] = uint8(summary & mask); summary&mask < count {
			open++
		}
	}
	copy(summaries[i:], summaries[j:])
	for k := 0; open > 0; k++ {
		if place := summaries[k] & mask; place >= count {
			open--
			hole := holes[open]
			keys[hole], summaries[k] = keys[place], summaries[k]&^mask|uint16(hole)
			n.setValue(int(hole), n.valueIn(int(place)))
		}
	}
}
