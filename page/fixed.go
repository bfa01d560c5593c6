package page

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/offheap-go/bbtree/simd"
)

// fixedNode is a Node in the fixed layout, as far as its summaries.
//
// A summary is a key's distance above base, scaled to fit 16 bits and saturated.
// In a leaf its low bits, placeMask, give way to the entry's place in the columns
// of keys and values. An insert then adds to the end of those, and shifts only
// the summaries, which are few enough bytes that the next operation's cache
// misses overlap this one's. A branch needs the bits more, and keeps its columns
// in order.
type fixedNode struct {
	_         [HeaderSize]byte
	base      int64
	scale     uint64
	summaries [128]uint16
}

// The geometry of the fixed layout. Leaves with tiny values are wide: they hold
// more entries, with coarser summaries.
const (
	BaseAt           = unsafe.Offsetof(fixedNode{}.base)
	ScaleAt          = unsafe.Offsetof(fixedNode{}.scale)
	FixedSummariesAt = unsafe.Offsetof(fixedNode{}.summaries)

	NarrowEntries, NarrowMask, NarrowKeysAt = 56, 63, FixedSummariesAt + 2*56
	WideEntries, WideMask, WideKeysAt       = 96, 127, FixedSummariesAt + 2*96
	maxWideValue                            = 2

	// FixedEdgesAt is where a branch keeps its edges.
	FixedEdgesAt = Size - (Size-NarrowKeysAt)/(8+EdgeSize)*EdgeSize

	// FewestPairs is the fewest entries with 8-byte values that are not sparse.
	FewestPairs = (SparseBelow - FixedSummariesAt + 2 + 8 + 8 - 1) / (2 + 8 + 8)
)

// fixedCapacity is how many entries fit, by the width of their values.
var fixedCapacity = func() (entries [256]uint8) {
	for width := range uintptr(maxFixedValue + 1) {
		entries[width] = uint8(min((Size-NarrowKeysAt)/(8+width), NarrowEntries))
		if width <= maxWideValue {
			entries[width] = uint8(min((Size-WideKeysAt)/(8+width), WideEntries))
		}
	}
	return entries
}()

func (n *Node) fixed() *fixedNode { return (*fixedNode)(unsafe.Pointer(n)) }

// placeMask shares its byte with the slotted layout's prefixLen.
func (n *Node) placeMask() uint16 { return uint16(n.prefixLen) }

func (n *Node) keysAt() uintptr {
	if n.placeMask() == WideMask {
		return WideKeysAt
	}
	return NarrowKeysAt
}

// keys returns the column of keys, by place. Those past the count overlap values.
func (n *Node) keys() *[WideEntries + 1]int64 {
	return (*[WideEntries + 1]int64)(unsafe.Add(unsafe.Pointer(n), n.keysAt()))
}

// place returns where in the columns entry i is.
func (n *Node) place(i int) int {
	if n.Level > 0 {
		return int(min(uint(i), WideEntries))
	}
	return int(min(n.fixed().summaries[i&127]&n.placeMask(), WideEntries))
}

// Word returns the key of entry i of a fixed node.
func (n *Node) Word(i int) int64 { return n.keys()[n.place(i)] }

func (n *Node) valueIn(place int) []byte {
	at := int(n.valuesAt) + place*int(n.valueWidth)
	return n.span(at, at+int(n.valueWidth))
}

// ValueAt returns the address of value i of a fixed leaf whose values take
// width bytes. Whatever the slot holds, that many bytes there can be read.
func (n *Node) ValueAt(i int, width uintptr) unsafe.Pointer {
	place := uintptr(n.fixed().summaries[i&127] & uint16(n.prefixLen))
	return unsafe.Add(unsafe.Pointer(n), (uintptr(n.valuesAt)+place*width)%Size)
}

// summarizeWord returns a key's summary, with place 0.
func (n *Node) summarizeWord(word int64) uint16 {
	f, mask := n.fixed(), uint64(n.prefixLen)
	scaled, _ := bits.Mul64(uint64(max(word, f.base)-f.base), f.scale)
	return uint16(min(min(scaled, math.MaxUint16)*(mask+1), math.MaxUint16) &^ mask)
}

// fitScale spreads the summaries over the keys from first to last, with a margin
// for those that will arrive just outside.
func (n *Node) fitScale(first, last int64) {
	f, steps := n.fixed(), (math.MaxUint16+1)/(uint64(n.prefixLen)+1)
	margin := uint64(last-first)/16 + 2
	if n.Level > 0 {
		margin *= 4 // a branch has bits to spare
	}
	f.base = first - int64(min(margin, uint64(first-math.MinInt64)))
	span := uint64(last-f.base) + min(margin, uint64(math.MaxInt64-last))
	if f.scale = math.MaxUint64; span >= steps {
		f.scale, _ = bits.Div64(steps-1, 0, span)
	}
}

// summarizeInOrder makes the summaries of a node whose columns are in order.
func (n *Node) summarizeInOrder() {
	keys, summaries, mask := n.keys()[:n.count], n.fixed().summaries[:n.count], n.placeMask()
	if first := min(int(n.Level), 1); first < len(keys) {
		n.fitScale(keys[first], keys[len(keys)-1])
	}
	// This is summarizeWord, for keys that the scale is known to fit.
	base, scale, unit := n.fixed().base, n.fixed().scale, mask+1
	for i, word := range keys {
		scaled, _ := bits.Mul64(uint64(word-base), scale)
		summaries[i] = uint16(scaled)*unit | uint16(i)&mask
	}
	if n.Level > 0 {
		summaries[0] = 0
	}
}

// SearchWord is Search in the fixed layout.
func (n *Node) SearchWord(word int64) (index int, found bool) {
	count, summaries, summary := min(int(n.count), WideEntries), &n.fixed().summaries, n.summarizeWord(word)
	index = simd.RankNarrow((*simd.Narrow)(unsafe.Pointer(summaries)), min(count, 64), summary)
	if index == 64 {
		index += simd.RankNarrow((*simd.Narrow)(unsafe.Pointer(&summaries[64])), count-64, summary)
	}
	if index == count || summaries[index]&^n.placeMask() != summary {
		return index, false
	}
	for end := index + 2; index < end; index++ { // most ties are with one key
		if index == count {
			return index, false
		}
		if tied := n.Word(index); tied >= word {
			return index, tied == word
		}
	}
	index = simd.Rank(n.keys()[:count], word)
	return index, index < count && n.Word(index) == word
}

// inOrder copies out a fixed node's entries from first on, as many as words holds.
func (n *Node) inOrder(words []int64, values []byte, first int) {
	if n.Level > 0 {
		copy(words, n.keys()[first:])
		copy(values, n.Bytes()[FixedEdgesAt+EdgeSize*uintptr(first):])
		return
	}
	width := int(n.valueWidth)
	if width == 8 { // the commonest width is spared a call, and has a branch's geometry
		to := unsafe.Slice((*[8]byte)(unsafe.Pointer(unsafe.SliceData(values))), len(words))
		for k, summary := range n.fixed().summaries[first:][:len(words)] {
			place := unsafe.Add(unsafe.Pointer(n), 8*uintptr(summary&NarrowMask))
			words[k], to[k] = *(*int64)(unsafe.Add(place, NarrowKeysAt)), *(*[8]byte)(unsafe.Add(place, FixedEdgesAt))
		}
		return
	}
	keys, summaries, mask := n.keys(), n.fixed().summaries[first:][:len(words)], n.placeMask()
	for k, summary := range summaries {
		words[k] = keys[summary&mask]
	}
	for k := 0; width > 0 && k < len(summaries); k++ {
		copy(values[k*width:], n.valueIn(int(summaries[k]&mask)))
	}
}
