package page

import (
	"encoding/binary"
	"unsafe"

	"github.com/offheap-go/bbtree/simd"
)

const (
	// FixedEdgesAt is where a node with 8-byte values keeps them: each in the
	// same lane of the slot's second half as its summary has in the first.
	FixedEdgesAt = Size/2 + HeaderSize
	headerLanes  = HeaderSize / 8

	// WideSkip is how many summaries a search passes over, with one compare,
	// in a leaf of more than Lanes entries. It is a whole number of cache lines.
	WideSkip        = 56
	maxFixedEntries = WideSkip + Lanes
)

// block views a node with 8-byte values as two columns. The header takes the
// first lanes of one, below any that is shifted.
func (n *Node) block() *simd.Block { return (*simd.Block)(unsafe.Pointer(n)) }

// Words returns the keys of a fixed node, as summaries, in place.
func (n *Node) Words() []int64 { return n.summaries[:min(n.count, maxFixedEntries)] }

// Values returns the values of a fixed node's entries from i up to j, in place.
func (n *Node) Values(i, j int) []byte {
	at, width := int(n.valuesAt), int(n.valueWidth)
	return n.span(at+i*width, at+j*width)
}

// ValueAt returns the address of value i of a fixed leaf whose values take
// width bytes. Whatever the slot holds, that many bytes there can be read.
func (n *Node) ValueAt(i int, width uintptr) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(n), (uintptr(n.valuesAt)+uintptr(i)*width)%Size)
}

// SearchWord is Search in the fixed layout.
func (n *Node) SearchWord(word int64) (index int, found bool) {
	words := n.Words()
	index = simd.Rank(words, word)
	return index, index < len(words) && words[index] == word
}

// HasRoom reports whether a fixed node can take another entry.
func (n *Node) HasRoom() bool {
	count := int(n.count) + 1
	return HeaderSize+8*count <= int(n.valuesAt) && int(n.valuesAt)+count*int(n.valueWidth) <= Size &&
		count <= maxFixedEntries
}

// InsertWord inserts an entry before entry i of a fixed node that has room.
func (n *Node) InsertWord(i int, word int64, value []byte) {
	count := int(n.count)
	n.count++
	if len(value) == 8 {
		simd.Insert(n.block(), headerLanes+i, word, int64(binary.LittleEndian.Uint64(value)))
		return
	}
	copy(n.summaries[i+1:], n.summaries[i:count])
	n.summaries[i] = word
	if len(value) > 0 {
		values := n.Values(i, count+1)
		copy(values[len(value):], values)
		copy(values, value)
	}
}

// PushWord is InsertWord after the last entry, where nothing has to move.
func (n *Node) PushWord(word int64, value []byte) {
	i := int(n.count)
	n.count++
	n.summaries[i] = word
	if len(value) == 8 {
		n.block()[1][headerLanes+i] = int64(binary.LittleEndian.Uint64(value))
	} else {
		copy(n.Values(i, i+1), value)
	}
}

func (n *Node) removeFixed(i, j int) {
	count := int(n.count)
	n.count -= uint8(j - i)
	if n.valueWidth == 8 && j == i+1 {
		simd.Remove(n.block(), headerLanes+i)
		return
	}
	copy(n.summaries[i:], n.summaries[j:count])
	copy(n.Values(i, count), n.Values(j, count))
}
