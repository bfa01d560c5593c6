package arena

import (
	"time"

	"github.com/offheap-go/bbtree/internal/osmem"
)

const (
	// trimSlots is the least fall in use that is worth system calls.
	trimSlots = zoneSlots
	// trimDelay lets a map that shrinks and grows again keep its pages.
	trimDelay = time.Second
	// A zone gives up its huge page only if at least half of it is free, and
	// looks for free pages again only after an eighth of it has been freed.
	sparseSlots  = zoneSlots / 2
	revisitSlots = zoneSlots / 8
	// A chunk with more than denseSlots in use gets huge pages again.
	denseSlots = chunkSlots / 8 * 7
)

// A trimmer decides when free pages go back to the system.
type trimmer struct {
	peak  int64       // the most slots in use since the last trim
	timer *time.Timer // set while a trim is due
}

// scheduleTrim has the arena trimmed soon, if its use has fallen by a fifth.
func (a *Arena) scheduleTrim() {
	if a.trim.timer == nil && a.trim.peak-a.used >= max(trimSlots, a.used/4) {
		a.trim.timer = time.AfterFunc(trimDelay, func() { a.trimAll(standAside) })
	}
}

func (t *trimmer) cancel() {
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}

// Trim returns free pages to the system now, if there are enough to be worth
// it. Otherwise it makes no system call.
func (a *Arena) Trim() { a.trimAll(func(time.Time) {}) }

// standAside follows a step of background work that has held writers up since
// start. It leaves them most of the time, so that few writes meet a step.
func standAside(start time.Time) {
	const negligible, share, longest = 20 * time.Microsecond, 4, 2 * time.Millisecond
	if held := time.Since(start); held > negligible {
		time.Sleep(min(share*held, longest))
	}
}

func (a *Arena) trimAll(afterZone func(start time.Time)) {
	a.mu.Lock()
	a.trim.cancel()
	zones := 0
	if a.trim.peak-a.used >= trimSlots {
		a.trim.peak = a.used
		zones = a.chunks() * chunkZones
	}
	a.mu.Unlock()
	for z := range zones {
		start := time.Now()
		a.trimZone(z)
		afterZone(start)
	}
}

// UnmapEmpty makes the zones of the file that hold nothing any more anonymous. Used
// again as they are, they would never get huge pages.
func (m *Image) UnmapEmpty() {
	for number := range m.chunks() * chunkZones {
		start := time.Now()
		m.mu.Lock()
		if z, memory := m.zone(number); z.mapsFile && z.used == 0 {
			z.peak = 0
			z.release(memory)
		}
		m.mu.Unlock()
		standAside(start)
	}
}

// trimZone takes the lock for one zone only, so that writers never wait long.
func (a *Arena) trimZone(number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	c := a.table.chunk(number / chunkZones)
	z, memory := a.zone(number)
	reserved := int32(0)
	if number == 0 && !z.mapsFile {
		reserved = 1 // slot 0 holds nothing
	}
	emptied := z.used == reserved && z.peak > reserved
	thinned := !z.mapsFile && z.used <= sparseSlots && z.peak-z.used >= revisitSlots
	if !emptied && !thinned {
		return
	}
	z.peak = z.used
	if emptied {
		z.release(memory)
		return
	}
	// Advice that changes within a mapping splits it, so it changes once per chunk.
	// Survivors tend to be low, and the zones above them keep their huge pages.
	first := uint(number % chunkZones * zoneSlots)
	c.sparse = true
	osmem.AvoidHuge(c.slots[:(first+zoneSlots)*SlotSize])
	c.releaseFree(first, first+zoneSlots)
}

// release releases a whole zone. Dropping the pages of a private mapping would
// bring the file's old nodes back, so the mapping itself goes.
func (z *zone) release(memory []byte) {
	if !z.mapsFile {
		osmem.Release(memory)
	} else if osmem.Reset(memory) == nil {
		z.mapsFile = false
		osmem.PreferHuge(memory)
	}
}

// releaseFree releases the pages between two places that hold no slot in use.
func (c *chunk) releaseFree(from, to uint) {
	run := from
	for place := from; place <= to; place++ {
		if place == to || c.taken.has(place) {
			osmem.Release(c.slots[run*SlotSize : place*SlotSize])
			run = place + 1
		}
	}
}

func (c *chunk) makeDense() {
	c.sparse = false
	osmem.PreferHuge(c.slots[:])
}

// releaseAll releases every slot's memory. The addresses stay readable, for
// readers that have not noticed the end yet.
func (a *Arena) releaseAll() {
	a.trim.cancel()
	for number := range a.chunks() * chunkZones {
		z, memory := a.zone(number)
		z.release(memory)
	}
}
