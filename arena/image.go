package arena

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// A File holds an arena slot for slot: slot s is at offset s*SlotSize.
type File interface {
	io.ReaderAt
	Write(b []byte, offset int64) error
	Grow(size int64) error
	Truncate(size int64) error
	Fd() uintptr
}

// An Image is an arena that starts as a private copy of a file. Nothing
// reaches the file by itself: the owner writes slots to it, in checkpoints, and
// tells the image which ones.
//
// A slot is saved if the file holds what it holds. It is pinned if a checkpoint
// may refer to it, and the owner must not change it then, its header aside. A
// pinned slot that is freed is pending: out of use, but not handed out until a
// later checkpoint has been committed. A run is slots whose place in the file
// the owner has borrowed, for bytes of its own.
//
// Only one goroutine at a time may take part in a checkpoint, hand pages back or truncate.
type Image struct {
	*Arena
	file   File
	header int64 // slots at the start that are never used
	cycle
	space
}

// OpenImage returns an arena with the first slots of file in it, all free but
// for the first reserved ones, which are never used. Its clock starts after
// generation.
func OpenImage(file File, slots, reserved Slot, generation uint64) (*Image, error) {
	m := &Image{Arena: New(), file: file, header: int64(reserved)}
	m.ticks.Store(generation)
	return m.load(slots, reserved, func(z *zone, memory []byte, offset int64) error {
		// The first zone is read because the file's header changes under it,
		// and a partial one because a mapping faults past the end of the file.
		if offset == 0 || len(memory) < zoneSize || !osmem.MapsFiles {
			_, err := file.ReadAt(memory, offset)
			return err
		}
		if err := osmem.MapFile(memory, file.Fd(), offset); err != nil {
			return fmt.Errorf("%w: mapping the file: %w", fault.ErrFull, err)
		}
		z.mapsFile = true
		return nil
	})
}

// ReadImage is OpenImage for a file that can only be read once, from the end
// of its reserved slots on. Nothing can be handed back to it.
func ReadImage(r io.Reader, slots, reserved Slot) (*Image, error) {
	m := &Image{Arena: New()}
	return m.load(slots, reserved, func(_ *zone, memory []byte, offset int64) error {
		if offset == 0 {
			memory = memory[min(slots, reserved)*SlotSize:]
		}
		_, err := io.ReadFull(r, memory)
		return err
	})
}

// load fills one zone after another, and maps no more than it has filled.
func (m *Image) load(slots, reserved Slot, fill func(z *zone, memory []byte, offset int64) error) (*Image, error) {
	size, err := int64(slots)*SlotSize, m.grow()
	for offset := int64(0); offset < size && err == nil; offset += zoneSize {
		if offset == int64(m.chunks())*chunkSize {
			if err = m.grow(); err != nil {
				break
			}
		}
		z, memory := m.zone(int(offset / zoneSize))
		z.peak = zoneSlots
		err = fill(z, memory[:min(size-offset, zoneSize)], offset)
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	for place := range uint(reserved) - 1 {
		m.table.chunk(0).take(place + 1)
	}
	return m, nil
}

// Preload reads the file in order, in huge pages. A page that is evicted afterwards
// is read again alone: in a file larger than memory, reading ahead for each of its
// scattered slots would read the file many times over.
func (m *Image) Preload() {
	for number := range m.chunks() * chunkZones {
		if z, memory := m.zone(number); z.mapsFile {
			osmem.PreferHuge(memory)
			atomic.LoadUint64(m.table.versionWord(Slot(number) * zoneSlots))
			osmem.AvoidHuge(memory) // one that is mapped already stays so
			osmem.AvoidReadAhead(memory)
		}
	}
}

// SetLimit is Limit, for an image that is loaded and not yet shared; 0 is no limit.
//
// A pinned slot is copied to be changed, and freed only then. So that a full
// image can still be changed, Alloc keeps a reserve back.
func (m *Image) SetLimit(bytes int64) {
	const fewest = 8 * SlotSize // a path from root to leaf
	m.limit, m.reserve = bytes, min(max(bytes/32, fewest), bytes/2)
}

// Claim marks a slot that came from the file as in use and saved, before the
// image is shared. It reports false if the slot is in use already.
func (m *Image) Claim(s Slot) bool {
	c, place := m.locate(s)
	if c.taken.has(place) {
		return false
	}
	m.take(s)
	c.saved.set(place)
	return true
}

// Saved reports whether the file holds slot s, which must be in use or pending.
func (m *Image) Saved(s Slot) bool {
	c, place := m.locate(s)
	return atomic.LoadUint64(&c.saved[place/64])>>(place%64)&1 != 0
}

// Stage notes that slot s is to be written. It must be pinned, or stay in use until Settle.
func (m *Image) Stage(s Slot) {
	c, place := m.locate(s)
	c.staged.set(place)
}

// StagedRuns yields the staged slots in order, as runs of neighbours: the first
// and how many. A run stays within a zone, so its memory is contiguous.
func (m *Image) StagedRuns() iter.Seq2[Slot, int] {
	return func(yield func(Slot, int) bool) {
		for index := range m.chunks() {
			staged := &m.table.chunk(index).staged
			for first := staged.next(0); first < chunkSlots; {
				end := first + 1
				for end%zoneSlots != 0 && staged.has(end) {
					end++
				}
				if !yield(Slot(index<<ChunkShift)+Slot(first), int(end-first)) {
					return
				}
				first = staged.next(end)
			}
		}
	}
}

// Settle ends the staging: the staged slots are saved now, or were not.
func (m *Image) Settle(saved bool) {
	for index := range m.chunks() {
		c := m.table.chunk(index)
		m.mu.Lock()
		for word, staged := range &c.staged {
			if staged != 0 && saved {
				m.fresh -= int64(bits.OnesCount64(staged &^ c.pinned[word]))
				c.saved[word] |= staged
				c.pinned[word] |= staged
				c.touched[word] |= staged
			}
		}
		m.mu.Unlock()
		clear(c.staged[:])
	}
}
