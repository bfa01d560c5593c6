package page

import (
	"encoding/binary"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// An Entry is a key and value on their way into a node.
type Entry struct {
	Key      []byte // with KeyRef, its first MaxInlineKey bytes are enough
	Value    []byte // ignored with ValueRef
	KeyRef   Ref    // set exactly when KeySpills
	ValueRef Ref    // set exactly when ValueSpills
}

// An Edge is the value of a branch's entry.
type Edge struct {
	Child   arena.Slot
	Entries uint32 // in the child's subtree, if the tree keeps counts
}

// EdgeSize is the bytes that an edge takes.
const EdgeSize = 8

// Bytes returns the edge as it is stored.
func (e Edge) Bytes() (b [EdgeSize]byte) {
	binary.LittleEndian.PutUint64(b[:], uint64(e.Child)|uint64(e.Entries)<<32)
	return b
}

func edgeFrom(b []byte) Edge {
	both := binary.LittleEndian.Uint64(b)
	return Edge{arena.Slot(both), uint32(both >> 32)}
}

// Count returns the number of entries.
func (n *Node) Count() int {
	if n.Kind == Fixed {
		return min(int(n.count), WideEntries)
	}
	return min(int(n.count), Lanes)
}

// EndIndex returns the index of the first entry, or of the last.
func (n *Node) EndIndex(last bool) int {
	if last {
		return int(n.count) - 1
	}
	return 0
}

// Search returns the index of the first entry that is not below key, and
// whether it equals key. In the fixed layout, key must have the full width.
func (n *Node) Search(table *arena.Table, key []byte) (index int, found bool) {
	if n.Kind == Fixed {
		return n.SearchWord(entry.Word(key))
	}
	return n.searchSlotted(table, key)
}

// ChildIndex turns the result of searching a branch into the edge to follow.
func ChildIndex(index int, found bool) int {
	if found {
		return index
	}
	return max(index-1, 0)
}

// Key appends the key of entry i to dst.
func (n *Node) Key(table *arena.Table, i int, dst []byte) []byte {
	if n.Kind == Fixed {
		return entry.AppendWord(dst, n.Word(i), int(n.keyWidth))
	}
	if ref := n.KeyRef(i); ref.Head != 0 {
		return ref.Append(table, dst)
	}
	return n.appendInlineKey(dst, i)
}

// Value returns the value of entry i in place, or else the chain that holds it.
func (n *Node) Value(i int) ([]byte, Ref) {
	if n.Kind == Fixed {
		return n.valueIn(n.place(i)), Ref{}
	}
	return n.slottedValue(i)
}

// EdgeInPlace returns edge i of a branch in place. It may be unaligned, which the
// supported processors allow.
func (n *Node) EdgeInPlace(i int) *Edge {
	at := uint(FixedEdgesAt) + EdgeSize*uint(i)
	if n.Kind != Fixed {
		at = uint(n.offsets(int(n.count))[(i+1)&63]) - EdgeSize
	}
	return (*Edge)(unsafe.Add(unsafe.Pointer(n), min(at, Size-EdgeSize)))
}

// Edge returns edge i of a branch.
func (n *Node) Edge(i int) Edge { return *n.EdgeInPlace(i) }

// SetEdge replaces edge i of a branch.
func (n *Node) SetEdge(i int, e Edge) { *n.EdgeInPlace(i) = e }

// AddEntries adjusts the count on edge i of a branch.
func (n *Node) AddEntries(i, delta int) { n.EdgeInPlace(i).Entries += uint32(delta) }

// Accepts reports whether Put can place e at i without rebuilding the node.
func (n *Node) Accepts(i int, replace bool, e *Entry) bool {
	if n.Kind == Fixed {
		return replace || n.HasRoom()
	}
	return n.acceptsSlotted(i, replace, e)
}

// Put inserts e before entry i, or replaces that entry. Accepts must agree.
func (n *Node) Put(i int, replace bool, e *Entry) {
	if n.Kind == Fixed {
		n.putFixed(i, replace, entry.Word(e.Key), e.Value)
	} else {
		n.putSlotted(i, replace, e)
	}
}

// Remove takes out the entries from i up to j. Their chains stay.
func (n *Node) Remove(i, j int) {
	if n.Kind == Fixed {
		n.removeFixed(i, j)
	} else {
		n.removeCells(i, j)
	}
}

// Used returns how many of the slot's bytes are taken, the header included.
func (n *Node) Used() int {
	if n.Kind == Fixed {
		return n.Layout().fixedUsed(n.Count())
	}
	count := min(int(n.count), Lanes) // not Count: by now the slot may be of another kind
	return int(n.offsets(count)[count] & OffsetMask)
}

// SparseWithout reports whether n, less the entries from i up to j, should be
// merged with a neighbour.
func (n *Node) SparseWithout(i, j int) bool {
	left := int(n.count) - (j - i)
	if n.Kind == Fixed {
		return n.Layout().fixedUsed(left) < SparseBelow || choiceless(n.Level, left)
	}
	return n.Used()-n.slottedBytes(i, j) < SparseBelow || choiceless(n.Level, left)
}

// SparseBelow is the size under which a node is merged, as a choiceless one is. The halves
// of a split are then far from merging again.
const SparseBelow = Size / 4

// choiceless reports whether a node is empty, or a branch with one edge.
func choiceless(level uint8, count int) bool { return count <= min(int(level), 1) }
