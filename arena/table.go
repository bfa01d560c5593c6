package arena

import (
	"sync/atomic"
	"unsafe"
)

const (
	// SlotSize is the size and alignment of a slot, in bytes.
	SlotSize = 1024
	// ChunkShift splits a slot number into its chunk and its place there.
	ChunkShift = 14

	chunkSlots = 1 << ChunkShift
	chunkSize  = chunkSlots * SlotSize
	wordSize   = unsafe.Sizeof(uintptr(0))
)

// A Slot names a slot by its position in the arena. 0 names no slot.
type Slot uint32

// A Table turns slot numbers into addresses. Assembly reads it too.
//
// Every slot below Slots, and the SlotSize bytes after it, can be read for as
// long as the Table is reachable, even after the arena is closed.
type Table struct {
	Chunks unsafe.Pointer // an array of the chunks' addresses, off the heap; it never moves
	Slots  uint32         // accessed atomically; it only grows, after Chunks is filled
}

// nowhere stands in for slots that do not exist. Nothing writes it.
var nowhere struct {
	_ atomic.Uint64 // aligns the version word on 32-bit machines
	_ [2*SlotSize - 8]byte
}

// Table returns the arena's table, which keeps the arena's addresses valid.
func (a *Arena) Table() *Table { return &a.table }

// At returns the address of slot s. A number that an optimistic reader tore
// leads to a block of zeros, never to a fault.
func (t *Table) At(s Slot) unsafe.Pointer {
	if uint32(s) >= atomic.LoadUint32(&t.Slots) {
		return unsafe.Pointer(&nowhere)
	}
	return unsafe.Add(*(*unsafe.Pointer)(unsafe.Add(t.Chunks, uintptr(s>>ChunkShift)*wordSize)), uintptr(s%chunkSlots)*SlotSize)
}

// chunk returns chunk i, which must be mapped.
//
// Safety: every chunk is a region of the size of the type, and holds no Go pointers.
func (t *Table) chunk(i int) *chunk {
	return *(**chunk)(unsafe.Add(t.Chunks, uintptr(i)*wordSize))
}

// add publishes the next chunk to readers.
func (t *Table) add(c *chunk) {
	slots := atomic.LoadUint32(&t.Slots)
	*(*uintptr)(unsafe.Add(t.Chunks, uintptr(slots>>ChunkShift)*wordSize)) = uintptr(unsafe.Pointer(c))
	atomic.StoreUint32(&t.Slots, slots+chunkSlots)
}

// version reads the first word of slot s.
func (t *Table) version(s Slot) uint64 { return atomic.LoadUint64(t.versionWord(s)) }

// Safety: slots are aligned, and hold no Go pointers.
func (t *Table) versionWord(s Slot) *uint64 { return (*uint64)(t.At(s)) }
