package arena

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

const (
	zoneSize   = osmem.HugePage
	zoneSlots  = zoneSize / SlotSize
	chunkZones = chunkSlots / zoneSlots

	// maxChunks is what slot numbers can name, or the address space can hold.
	maxChunks = min(math.MaxUint32/chunkSlots, math.MaxUint/chunkSize)

	// A small arena would waste most of a huge page, so its first bytes get
	// small ones until it outgrows its first chunk.
	smallStart = 2 * zoneSize
)

// A chunk is laid over one mapping: its slots, then the books on them.
type chunk struct {
	slots [chunkSize]byte
	_     [SlotSize]byte // readers may overrun the last slot

	taken  bitmap                       // not to be handed out
	full   [chunkSlots / 64 / 64]uint64 // a bit per word of taken
	zones  [chunkZones]zone
	used   int32 // slots taken
	sparse bool  // pages were released from among used ones, so huge pages are off

	// The rest are an Image's.
	_                           [0]atomic.Uint64 // aligns saved on 32-bit machines
	saved, staged               bitmap
	pinned, pending, releasable bitmap
	dirty                       bitmap // taken or freed since the last cut
	touched                     bitmap // saved or vacated since HandBack last looked
}

type zone struct {
	used     int32 // slots taken
	peak     int32 // the most slots in use since it last released pages
	mapsFile bool  // it is a private mapping of an Image's file, not anonymous
}

// lowestFree returns the first free place. The chunk must not be full.
func (c *chunk) lowestFree() uint {
	group := 0
	for c.full[group] == math.MaxUint64 {
		group++
	}
	word := group*64 + bits.TrailingZeros64(^c.full[group])
	return uint(word*64 + bits.TrailingZeros64(^c.taken[word]))
}

func (c *chunk) take(place uint) {
	word := place / 64
	if c.taken.set(place); c.taken[word] == math.MaxUint64 {
		c.full[word/64] |= 1 << (word % 64)
	}
	z := &c.zones[place/zoneSlots]
	z.used++
	z.peak = max(z.peak, z.used)
	c.used++
}

func (c *chunk) put(place uint) {
	word := place / 64
	c.taken.clear(place)
	c.full[word/64] &^= 1 << (word % 64)
	c.zones[place/zoneSlots].used--
	c.used--
}

// memory lists an arena's mappings, apart from the arena so that a cleanup can
// hold it.
type memory struct {
	regions []osmem.Region
	linger  osmem.Linger
}

func (m *memory) unmap() {
	for _, r := range m.regions {
		_ = r.Unmap() // nobody is left to tell
	}
	m.linger.End()
}

func (a *Arena) chunks() int { return int(atomic.LoadUint32(&a.table.Slots) >> ChunkShift) }

// locate returns the chunk of slot s, which must be mapped, and its place there.
func (a *Arena) locate(s Slot) (*chunk, uint) {
	return a.table.chunk(int(s >> ChunkShift)), uint(s % chunkSlots)
}

// zone returns the books and the memory of a zone, by its number in the arena.
func (a *Arena) zone(number int) (*zone, []byte) {
	c, i := a.table.chunk(number/chunkZones), number%chunkZones
	return &c.zones[i], c.slots[i*zoneSize : (i+1)*zoneSize]
}

// grow maps one more chunk.
func (a *Arena) grow() error {
	index := a.chunks()
	if index == maxChunks {
		return fmt.Errorf("%w: the arena has reached its greatest size, %d bytes", fault.ErrFull, int64(maxChunks)*chunkSize)
	}
	if a.memory == nil {
		table, err := osmem.Map(int(maxChunks * wordSize))
		if err != nil {
			return fmt.Errorf("%w: %w", fault.ErrFull, err)
		}
		a.memory = &memory{regions: []osmem.Region{table}}
		a.table.Chunks = unsafe.Pointer(&table.Bytes[0])
		runtime.AddCleanup(a, (*memory).unmap, a.memory)
	}
	region, err := osmem.MapHuge(int(unsafe.Sizeof(chunk{})))
	if err != nil {
		return fmt.Errorf("%w: %w", fault.ErrFull, err)
	}
	a.memory.regions = append(a.memory.regions, region)
	c := (*chunk)(unsafe.Pointer(&region.Bytes[0]))

	if index == 0 {
		osmem.PreferHuge(c.slots[smallStart:])
		c.take(0)
	} else {
		osmem.PreferHuge(c.slots[:])
	}
	if index == 1 {
		osmem.MakeHuge(a.table.chunk(0).slots[:smallStart])
	}
	a.roomy.add(index)
	a.table.add(c)
	return nil
}
