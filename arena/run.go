package arena

import (
	"slices"
	"sync/atomic"
)

// MaxRun is the size in bytes of the longest run: a zone.
const MaxRun = zoneSize

// TakeRun takes the lowest free run of size bytes, a power of two from 64 KB to
// MaxRun, and returns its offset in the file, which the size divides. A run
// that deletes depend on is essential, and may take their reserve.
func (m *Image) TakeRun(size int64, essential bool) (offset int64, err error) {
	m.lending.Lock()
	defer m.lending.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	slots := size / SlotSize
	for {
		first, margin := m.lowestRun(slots), m.margin(essential)
		want := max(first+slots, m.header+m.taken()+slots+margin)
		if want <= m.backed.Load() && !m.closed {
			m.lend(first, slots)
			return first * SlotSize, nil
		}
		if err := m.growUnlocked(want); err != nil {
			return 0, m.shortage(err, margin, true)
		}
	}
}

// ClaimRun takes a run that the file already has bytes in, before the image is
// shared. It reports false if one of the slots is taken.
func (m *Image) ClaimRun(offset, size int64) (claimed bool, err error) {
	first, slots := offset/SlotSize, size/SlotSize
	if err := m.mapSlots(first + slots); err != nil || !m.isFree(first, slots) {
		return false, err
	}
	m.lend(first, slots)
	return true, nil
}

// ReturnRun gives back a run, or an aligned part of one.
func (m *Image) ReturnRun(offset, size int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	first, slots := offset/SlotSize, size/SlotSize
	for s := first; s < first+slots; s++ {
		m.forget(Slot(s))
	}
	m.lent -= slots
	if z, memory := m.zone(int(first / zoneSlots)); z.used == 0 {
		z.empty(memory)
	}
}

// RunRoom returns how many bytes of the file are in free runs of a size.
func (m *Image) RunRoom(size int64) (bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	slots := size / SlotSize
	for first := int64(0); first+slots <= m.backed.Load(); first += slots {
		if m.isFree(first, slots) {
			bytes += size
		}
	}
	return bytes
}

// lowestRun returns the first slot of the lowest free run, which may not be mapped yet.
func (m *Image) lowestRun(slots int64) int64 {
	for index := range m.chunks() {
		if int64(m.table.chunk(index).used) > chunkSlots-slots {
			continue
		}
		for first := int64(index) * chunkSlots; first < int64(index+1)*chunkSlots; first += slots {
			if m.isFree(first, slots) {
				return first
			}
		}
	}
	return int64(m.chunks()) * chunkSlots
}

func (m *Image) isFree(first, slots int64) bool {
	c, place := m.locate(Slot(first))
	return !slices.ContainsFunc(c.taken[place/64:][:slots/64], func(word uint64) bool { return word != 0 })
}

// lend keeps the run's bytes out of the arena's memory: a stalled reader could
// take them for a node at the version that it remembers.
func (m *Image) lend(first, slots int64) {
	z, memory := m.zone(int(first / zoneSlots))
	if z.used == 0 {
		z.empty(memory)
	}
	for s := first; s < first+slots; s++ {
		m.occupy(Slot(s))
		if z.mapsFile {
			atomic.StoreUint64(m.table.versionWord(Slot(s)), 0) // which makes the page private
		}
	}
	m.lent += slots
}
