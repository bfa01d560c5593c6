package page

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/offheap-go/bbtree/simd"
)

// HasRoom reports whether a fixed node can take another entry.
func (n *Node) HasRoom() bool { return n.count < fixedCapacity[n.valueWidth] }

func (n *Node) column() *simd.Column {
	return (*simd.Column)(unsafe.Add(unsafe.Pointer(n), FixedSummariesAt-unsafe.Offsetof(simd.Column{}.Lanes)))
}

// InsertWord inserts an entry before entry i of a fixed leaf that has room.
func (n *Node) InsertWord(i int, word int64, value []byte) {
	place := int(n.count)
	n.count++
	n.keys()[place] = word
	n.setValue(place, value)
	if summary := n.summarizeWord(word) | uint16(place); i == place {
		n.fixed().summaries[place&127] = summary
	} else {
		simd.Insert(n.column(), place, i, summary)
	}
}

// SetValue replaces the value of entry i of a fixed node.
func (n *Node) SetValue(i int, value []byte) { n.setValue(n.place(i), value) }

func (n *Node) setValue(place int, value []byte) {
	if len(value) == 8 { // the commonest width is spared a call
		at := (uint(n.valuesAt) + uint(place)*8) % Size &^ 7
		binary.LittleEndian.PutUint64(n.Bytes()[at:], binary.LittleEndian.Uint64(value))
	} else if len(value) > 0 {
		copy(n.valueIn(place), value)
	}
}

// RemoveWord removes entry i of a fixed leaf, and gives its place to the entry
// that has the last one.
func (n *Node) RemoveWord(i int) {
	hole, keys := n.place(i), n.keys()
	n.count--
	last := int(n.count)
	keys[hole] = keys[last]
	n.setValue(hole, n.valueIn(last))
	simd.Remove(n.column(), last, i, n.placeMask())
}

func (n *Node) putFixed(i int, replace bool, word int64, value []byte) {
	switch count := int(n.count); {
	case n.Level == 0 && replace:
		n.SetValue(i, value)
	case n.Level == 0:
		n.InsertWord(i, word, value)
	default:
		if !replace {
			n.moveEdges(i+1, i, count)
		}
		n.keys()[i] = word
		n.setValue(i, value)
		summary := n.summarizeWord(word)
		if n.fixed().summaries[i] = summary; summary == 0 || summary == math.MaxUint16 || count < 4 {
			n.summarizeInOrder()
		}
	}
}

// moveEdges moves a branch's entries from one index up to its count, to another.
func (n *Node) moveEdges(to, from, count int) {
	keys, summaries, edges := n.keys(), &n.fixed().summaries, n.Bytes()[FixedEdgesAt:]
	copy(keys[to:], keys[from:count])
	copy(summaries[to:], summaries[from:count])
	copy(edges[to*EdgeSize:], edges[from*EdgeSize:count*EdgeSize])
	n.count = uint8(count + to - from)
}

func (n *Node) removeFixed(i, j int) {
	if n.Level > 0 {
		n.moveEdges(i, j, int(n.count))
		return
	}
	for ; j > i; j-- {
		n.RemoveWord(j - 1)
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
