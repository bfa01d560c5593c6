package arena

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/fault"
)

// space is an Image's books on the length of its file. Every slot that is taken
// has its place on the disk already, so saving it needs no more.
//
// Some free slots are always kept back. Most allocations leave a reserve; those
// that go past the limit, for deletes, may use three quarters of it; the rest
// is for recovery, whose trees may come out a little larger. All leave room for
// the next checkpoint's catalog.
type space struct {
	lent    int64 // slots in runs
	catalog int64 // slots

	// A run is written as soon as it is lent, so none may be lent while free slots
	// are being written. This comes before Arena.mu.
	lending sync.Mutex

	sizing sync.Mutex   // held to change the file's length; it comes after Arena.mu
	backed atomic.Int64 // slots that the file has space for, and that are mapped
	step   int64        // how many more than it must the file next grows by
}

const (
	unbacked = math.MaxInt64 / SlotSize // until Back, any slot may be taken

	growthUnit = 256 << 10 / SlotSize
	maxStep    = 8 << 20 / SlotSize
	minReserve = 256 << 10 / SlotSize
	maxReserve = 64 << 20 / SlotSize
	// maxTruncation keeps each truncation short, since writes to the file wait for it.
	maxTruncation = 32 << 20 / SlotSize
)

// A Shortage says that an Image needed more disk or memory than the system had.
// A checkpoint may still free slots. It wraps bbtree.ErrFull.
type Shortage struct {
	Cause    error
	Capacity int64 // the bytes that may be taken, without more from the system
	Run      bool  // a run was wanted
	Reserve  bool  // the allocation could use the reserve
	Releases int64 // as Usage had counted them
}

func (s *Shortage) Error() string { return s.Cause.Error() }
func (s *Shortage) Unwrap() error { return s.Cause }

func (m *Image) shortage(cause error, margin int64, run bool) error {
	if !errors.Is(cause, fault.ErrFull) {
		return cause
	}
	return &Shortage{
		Cause: cause, Capacity: (m.backed.Load() - m.header - margin) * SlotSize,
		Run: run, Reserve: margin <= m.margin(true), Releases: m.releases,
	}
}

func (m *Image) taken() int64 { return m.used + m.pending + m.lent }

// margin returns how many free slots an allocation must leave.
func (m *Image) margin(pastLimit bool) int64 {
	reserve := minReserve + min(m.used/32, maxReserve)
	if pastLimit {
		reserve /= 4
	}
	return reserve + m.catalog
}

// RoomToDelete returns how many bytes of the file must be free for deletes to work.
func (m *Image) RoomToDelete() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return (m.margin(true) + minReserve) * SlotSize
}

// Back starts keeping every slot within the file, which has size bytes.
func (m *Image) Back(size int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.mapSlots(size / SlotSize); err != nil {
		return err
	}
	m.backed.Store(size / SlotSize)
	if end := m.end(); end > m.header {
		return m.growFile(end)
	}
	return nil
}

// KeepForCatalog sets how many slots the next checkpoint will ask AllocCatalog for.
func (m *Image) KeepForCatalog(slots int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.catalog = slots
}

// AllocCatalog is Alloc past the limit, and past every margin.
func (m *Image) AllocCatalog() (s Slot, floor uint64, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.ensureRoom(0); err != nil {
		return 0, 0, err
	}
	dirty := m.dirty
	s, err = m.takeLowest()
	m.dirty = dirty // the checkpoint under way saves it
	return s, m.floor, err
}

// ensureRoom sees to it that a slot can be taken, and leave a margin. Writers
// hold latches here, so MakeRoom has usually done the work.
func (m *Image) ensureRoom(margin int64) error {
	want := m.header + m.taken() + 1 + margin
	if want <= m.backed.Load() {
		return nil
	}
	err := m.mapSlots(want)
	if err == nil {
		err = m.growFile(want)
	}
	return m.shortage(err, margin, false)
}

// MakeRoom grows the file, if need be, until so many bytes of slots can be taken.
func (m *Image) MakeRoom(bytes int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	margin := m.margin(false)
	return m.shortage(m.growUnlocked(m.header+m.taken()+bytes/SlotSize+margin), margin, false)
}

// growUnlocked maps and backs so many slots. It lets go of the lock while the file grows.
func (m *Image) growUnlocked(slots int64) error {
	if m.closed {
		return errClosed
	}
	if slots <= m.backed.Load() {
		return nil
	}
	if err := m.mapSlots(slots); err != nil {
		return err
	}
	m.mu.Unlock()
	defer m.mu.Lock()
	return m.growFile(slots)
}

func (m *Image) mapSlots(slots int64) (err error) {
	for err == nil && int64(m.chunks())*chunkSlots < slots {
		err = m.grow()
	}
	return err
}

// growFile backs so many slots, which are mapped. While the disk lets it, it
// takes more, in growing steps.
func (m *Image) growFile(slots int64) error {
	m.sizing.Lock()
	defer m.sizing.Unlock()
	if slots <= m.backed.Load() {
		return nil
	}
	least := roundUp(slots, growthUnit)
	end := min(least+m.step, int64(m.chunks())*chunkSlots)
	m.step = min(2*m.step+growthUnit, end/8/growthUnit*growthUnit, maxStep)
	err := m.file.Grow(end * SlotSize)
	if err != nil {
		m.step = 0
	}
	if err != nil && end > least {
		end = least
		err = m.file.Grow(end * SlotSize)
	}
	if err == nil {
		m.backed.Store(end)
	}
	return err
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// end returns the number after the highest slot that is taken.
func (m *Image) end() int64 {
	index := m.chunks() - 1
	for m.table.chunk(index).used == 0 { // the header is taken
		index--
	}
	for word, set := range slices.Backward(m.table.chunk(index).taken[:]) {
		if set != 0 {
			return int64(index)*chunkSlots + int64(word*64+bits.Len64(set))
		}
	}
	panic("bbtree: a chunk counts slots that it lacks")
}

// Highest returns the highest slot that is taken.
func (m *Image) Highest() Slot {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Slot(m.end() - 1)
}

// InUse reports whether a slot is taken and not pending.
func (m *Image) InUse(s Slot) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, place := m.locate(s)
	return c.taken.has(place) && !c.pending.has(place)
}

// Truncate cuts off the free slots at the file's end, but for the margin.
func (m *Image) Truncate() error {
	for {
		m.mu.Lock()
		m.sizing.Lock()
		backed := m.backed.Load()
		end := m.unmapEnd(max(backed-maxTruncation, roundUp(max(m.end(), m.header+m.taken()+m.margin(false)), growthUnit)))
		m.backed.Store(min(backed, end))
		m.mu.Unlock()
		var err error
		if end < backed {
			m.step = 0
			err = m.file.Truncate(end * SlotSize)
		}
		m.sizing.Unlock()
		if end >= backed || err != nil {
			return err
		}
	}
}

// unmapEnd stops mapping the file from a slot on, and returns where it could. A
// reader that strays past the end of a mapped file faults.
func (m *Image) unmapEnd(from int64) int64 {
	for number := int(from / zoneSlots); int64(number)*zoneSlots < m.backed.Load(); number++ {
		z, memory := m.zone(number)
		if z.mapsFile && z.used == 0 {
			z.empty(memory)
		}
		if z.mapsFile {
			from = int64(number+1) * zoneSlots
		}
	}
	return from
}
