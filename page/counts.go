package page

import "unsafe"

// fixedEdges returns the edges of a fixed branch in place, and what follows them,
// which may be past the slot's end.
func (n *Node) fixedEdges() *[WideEntries + 4]Edge {
	return (*[WideEntries + 4]Edge)(n.address(int(FixedEdgesAt)))
}

// EntriesBefore sums the counts on a branch's edges before edge i.
func (n *Node) EntriesBefore(i int) (entries int) {
	if n.Kind == Fixed {
		for _, edge := range n.fixedEdges()[:min(uint(i), WideEntries)] {
			entries += int(edge.Entries)
		}
		return entries
	}
	for k := range i {
		entries += int(n.EdgeInPlace(k).Entries)
	}
	return entries
}

// EdgeHolding returns the edge of a branch that leads to the entry with that many
// before it, and how many of those are under the edge.
func (n *Node) EdgeHolding(index int) (i, within int) {
	if n.Kind == Fixed {
		return n.fixedEdgeHolding(int64(index))
	}
	count := n.Count()
	for _, end := range n.offsets(count)[1:max(count, 1)] {
		entries := int((*Edge)(n.address(int((end - EdgeSize) % Size))).Entries)
		if index < entries {
			break
		}
		i, index = i+1, index-entries
	}
	return i, index
}

// fixedEdgeHolding passes edges four at a time and then singly. It adds up all of
// them, which costs less than a branch that cannot be predicted: left stays
// negative once the entry has been reached, and its sign is the mask.
func (n *Node) fixedEdgeHolding(index int64) (i, within int) {
	edges, left := n.fixedEdges(), index
	for first, end := uint(4), uint(min(n.count, WideEntries)); first < end; first += 4 {
		four := (*[4]Edge)(unsafe.Add(unsafe.Pointer(edges), (first-4)*EdgeSize))
		entries := int64(four[0].Entries + four[1].Entries + four[2].Entries + four[3].Entries)
		left -= entries
		passed := ^(left >> 63)
		i, index = i-int(passed), index-entries&passed
	}
	i *= 4
	three := (*[3]Edge)(edges[i:])
	first := index - int64(three[0].Entries)
	second := first - int64(three[1].Entries)
	third := second - int64(three[2].Entries)
	index -= int64(three[0].Entries)&^(first>>63) + int64(three[1].Entries)&^(second>>63) + int64(three[2].Entries)&^(third>>63)
	return i + 3 + int(first>>63+second>>63+third>>63), int(index)
}
