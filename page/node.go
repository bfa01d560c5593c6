// Package page reads and edits the bytes of one slot. It serves the engine,
// and may change.
//
// A slot holds a node or a piece of an overflow chain. A node is a header, a
// sorted column of summaries, and a payload. A summary is a few bytes that order
// as the key does, so that one pass of vector compares places a key, and whole
// keys are read only to settle ties.
//
// In the fixed layout, keys are words of up to eight bytes and values have one
// width. A summary is two bytes: where the key lies among the node's others.
//
//	header | base and scale | summaries | keys | values
//
// In the slotted layout, the prefix that a node's keys share is stored once.
// A summary is the next seven bytes and the length of what follows the prefix;
// a cell is the rest of the key, its tail, and then the value:
//
//	header | summaries | offsets of cells | prefix | cells | free space
//
// A leaf is a node of level 0. A branch is a node whose values are edges to
// the level below, and whose keys are separators: each is the least key that
// its child may hold. The first separator is not stored and stands below all.
//
// Readers race with writers and validate afterwards, so whatever a slot holds,
// no reading method panics, fails to end, or reads more than a slot's worth past
// it, which the arena allows.
package page

import (
	"hash/crc32"
	"math"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/simd"
)

// The geometry of a slot, which files and assembly depend on.
const (
	Size       = arena.SlotSize
	HeaderSize = 32
	bodySize   = Size - HeaderSize

	// Lanes is how many summaries share the first half of a slot with the
	// header, and so the most entries that a slotted node holds.
	Lanes = (Size/2 - HeaderSize) / 8

	// MaxLevels bounds a tree's height. Branches start with two children or
	// more, so slot numbers run out first.
	MaxLevels = 32

	BirthAt      = unsafe.Offsetof(Node{}.Birth)
	LevelAt      = unsafe.Offsetof(Node{}.Level)
	CountAt      = unsafe.Offsetof(Node{}.count)
	PrefixAt     = unsafe.Offsetof(Node{}.prefixLen)
	ValueWidthAt = unsafe.Offsetof(Node{}.valueWidth)
	ValuesAt     = unsafe.Offsetof(Node{}.valuesAt)
)

// Kind says what a slot holds.
type Kind uint8

// The kinds of slot.
const (
	Fixed Kind = iota + 1
	Slotted
	Overflow
)

// A Node is a whole slot. It holds no Go pointers and is aligned to 8 bytes.
type Node struct {
	version uint64
	Birth   uint64 // the generation in which the slot was linked
	Link    uint32 // in a file, the checksum; in memory, the next retired slot
	Owner   uint32 // the map's number within its store
	Kind    Kind
	Level   uint8

	count      uint8
	prefixLen  uint8  // slotted; in the fixed layout, see placeMask
	keyWidth   uint8  // fixed
	valueWidth uint8  // fixed
	valuesAt   uint16 // fixed

	summaries [bodySize / 8]int64 // slotted
}

// A moved field breaks the build.
var (
	_ [Size]byte       = [unsafe.Sizeof(Node{})]byte{}
	_ [16]byte         = [unsafe.Offsetof(Node{}.Link)]byte{}
	_ [26]byte         = [CountAt]byte{}
	_ [HeaderSize]byte = [unsafe.Offsetof(Node{}.summaries)]byte{}
)

// At returns a slot's memory. Any number is safe: one that is not mapped reads
// as zeros.
func At(table *arena.Table, slot arena.Slot) *Node { return (*Node)(table.At(slot)) }

// Bytes returns the slot as it is stored.
func (n *Node) Bytes() *[Size]byte { return (*[Size]byte)(unsafe.Pointer(n)) }

// Prefetch starts loading the whole slot into the cache.
func (n *Node) Prefetch() { simd.Prefetch(unsafe.Pointer(n), Size/64) }

// span returns a range of the slot's bytes, cut to fit.
func (n *Node) span(from, to int) []byte {
	end := min(uint(to), Size)
	return n.Bytes()[min(uint(from), end):end:end]
}

// CopyFrom gives n the entries of src, and leaves its own history alone.
func (n *Node) CopyFrom(src *Node) { n.copyUpTo(src, Size) }

func (n *Node) copyUpTo(src *Node, end int) {
	const kindAt = unsafe.Offsetof(n.Kind)
	copy(n.Bytes()[kindAt:], src.Bytes()[kindAt:end])
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is the CRC-32C of everything but Link, seeded with the slot's number
// so that a slot written to the wrong place fails it.
func (n *Node) Checksum(slot arena.Slot) uint32 {
	const linkAt = unsafe.Offsetof(n.Link)
	sum := crc32.Update(uint32(slot), castagnoli, n.Bytes()[:linkAt])
	return crc32.Update(sum, castagnoli, n.Bytes()[linkAt+4:])
}

// Seal readies a private copy of a slot for a file: its version is that of the
// live node, and Link holds its checksum.
func (n *Node) Seal(slot arena.Slot) {
	n.version = n.version&^stateMask | live
	n.Link = n.Checksum(slot)
}

// least is the summary of a branch's first entry, which no key is below.
const least = math.MinInt64
