package arena

import (
	"fmt"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// A cycle is an Image's books on the time from one checkpoint to the next. A
// checkpoint starts with Cut and, once it is committed, ends with Release.
type cycle struct {
	fresh    int64 // slots in use that were taken since the last cut
	cutFresh int64 // the same for the cuts that have not been released
	dirty    int64 // bytes of the pages on which a slot was taken or freed since the last cut
	cutDirty int64

	pending    int64
	releasable int64 // pending slots that were freed before the last cut
	releases   int64

	alarm     func()
	alarmStep int64
	alarmAt   int64 // in dirty bytes
}

// Track readies a loaded image for checkpoints, and pins the slots that it has.
// It calls alarm, which must not block, whenever step more bytes are dirty.
func (m *Image) Track(step int64, alarm func()) {
	m.image = m
	m.alarm, m.alarmStep = alarm, step
	m.backed.Store(unbacked)
	m.Cut()
}

// Usage is an Image's state, in bytes.
type Usage struct {
	Used    int64
	Taken   int64 // in use, pending or in runs
	Backed  int64 // that the file has space for
	Pending int64
	Unsaved int64 // in use, and in no committed checkpoint
	Dirty   int64 // of the pages changed since the last committed checkpoint's cut

	// Since the last cut, committed or not:
	NewUsed, NewPending, NewDirty int64

	Releases int64 // a count
}

// Usage takes constant time.
func (m *Image) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Usage{
		Used:       m.used * SlotSize,
		Taken:      m.taken() * SlotSize,
		Backed:     m.backed.Load() * SlotSize,
		Pending:    m.pending * SlotSize,
		Unsaved:    (m.cutFresh + m.fresh) * SlotSize,
		Dirty:      m.cutDirty + m.dirty,
		NewUsed:    m.fresh * SlotSize,
		NewPending: (m.pending - m.releasable) * SlotSize,
		NewDirty:   m.dirty,
		Releases:   m.releases,
	}
}

// ExpectDirty counts bytes as dirty ahead of the write that will make them so.
func (m *Image) ExpectDirty(bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dirty += bytes
}

func (m *Image) noteTaken(s Slot) {
	m.fresh++
	m.noteDirty(s)
}

func (m *Image) noteFreed(s Slot) {
	m.noteDirty(s)
	c, place := m.locate(s)
	switch {
	case c.pending.has(place):
		panic(fmt.Sprintf("bbtree: slot %d is freed twice", s))
	case c.pinned.has(place):
		c.pending.set(place)
		m.pending++
	default:
		m.fresh--
		m.forget(s)
	}
}

// noteDirty counts whole pages, since one store into a mapped page copies all of it.
func (m *Image) noteDirty(s Slot) {
	c, place := m.locate(s)
	pageSlots := uint(osmem.PageSize() / SlotSize)
	if !c.dirty.anyIn(place&^(pageSlots-1), pageSlots) {
		c.dirty.set(place)
		m.dirty += int64(pageSlots) * SlotSize
	}
	if m.dirty >= m.alarmAt {
		m.alarmAt = m.dirty + m.alarmStep
		m.alarm()
	}
}

// forget lets a slot be handed out again.
func (m *Image) forget(s Slot) {
	c, place := m.locate(s)
	c.saved.clear(place)
	c.pinned.clear(place)
	c.touched.set(place)
	m.vacate(s)
}

// Cut pins every slot in use. No writer may be linking or unlinking slots.
func (m *Image) Cut() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for index := range m.chunks() {
		c := m.table.chunk(index)
		c.pinned, c.releasable = c.taken, c.pending
		clear(c.dirty[:])
	}
	m.releasable = m.pending
	m.cutFresh, m.fresh = m.cutFresh+m.fresh, 0
	m.cutDirty, m.dirty = m.cutDirty+m.dirty, 0
	m.alarmAt = m.alarmStep
}

// Release frees the slots that were pending at the last cut. No commit record on
// the disk may be older than that cut's.
func (m *Image) Release() {
	for number := range m.chunks() * chunkZones {
		m.releaseZone(number)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cutFresh, m.cutDirty = 0, 0
	m.releases++
	m.scheduleTrim()
}

// releaseZone takes the lock for one zone only, so that writers never wait long.
func (m *Image) releaseZone(number int) {
	first := Slot(number) * zoneSlots
	c, base := m.locate(first)
	releasable := c.releasable.zone(base)
	if *releasable == [len(releasable)]uint64{} {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim.peak = max(m.trim.peak, m.held())
	for word, set := range releasable {
		c.pending.zone(base)[word] &^= set
		m.pending -= int64(bits.OnesCount64(set))
		m.releasable -= int64(bits.OnesCount64(set))
		for ; set != 0; set &= set - 1 {
			m.forget(first + Slot(word*64+bits.TrailingZeros64(set)))
		}
	}
	clear(releasable[:])
	// Used again as it is, a zone of the file would never get a huge page.
	if z, memory := m.zone(number); z.mapsFile && z.used == 0 {
		z.empty(memory)
	}
}

// Shed gives back the memory of the pending and free slots, in the zones that have
// many, and returns the bytes of the pending ones. No checkpoint may be reading them.
func (m *Image) Shed() (bytes int64) {
	for number := range m.chunks() * chunkZones {
		bytes += m.shedZone(number)
	}
	return bytes
}

func (m *Image) shedZone(number int) (bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, base := m.locate(Slot(number) * zoneSlots)
	z, memory := m.zone(number)
	pending := c.pending.countZone(base)
	switch {
	case pending == z.used:
		z.empty(memory)
	case z.peak > 0 && z.used-pending < zoneSlots/4*3 && !z.mapsFile: // the file's old nodes would show
		c.releaseUnless(base, func(place uint) bool { return c.taken.has(place) && !c.pending.has(place) })
	default:
		return 0
	}
	return int64(pending) * SlotSize
}
