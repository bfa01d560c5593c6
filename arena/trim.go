package arena

import (
	"time"
	"weak"

	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/internal/realtime"
)

const (
	// trimSlots is the least fall in use that is worth system calls.
	trimSlots = zoneSlots
	// trimDelay lets a map that shrinks and grows again keep its pages.
	trimDelay = time.Second
	// A zone gives up its huge page only if at least half of it is free.
	sparseSlots = zoneSlots / 2
	// A chunk with more than denseSlots in use gets huge pages again.
	denseSlots = chunkSlots / 8 * 7
)

// A trimmer decides when free pages go back to the system.
type trimmer struct {
	peak      int64 // the most slots held since the last trim
	scheduled int64 // how far below the peak they were when a trim was last scheduled
}

// held returns how many slots have memory that a trim must leave.
func (a *Arena) held() int64 {
	if a.image != nil {
		return a.used + a.image.pending
	}
	return a.used
}

// scheduleTrim has the arena trimmed soon, if its use has fallen by a fifth.
//
// A timer that is made inside a synctest bubble cannot be stopped from outside,
// and may never fire. So none is kept or relied on: a further fall starts another.
func (a *Arena) scheduleTrim() {
	fall := a.trim.peak - a.held()
	if fall < max(a.trim.scheduled+trimSlots, a.held()/4) {
		return
	}
	a.trim.scheduled = fall
	arena := weak.Make(a) // a closed arena's addresses need not wait for the timer
	time.AfterFunc(trimDelay, func() {
		if a := arena.Value(); a != nil {
			a.trimAll(StandAside)
		}
	})
}

// Trim returns free pages to the system now, if there are enough to be worth
// it. Otherwise it makes no system call.
func (a *Arena) Trim() { a.trimAll(func(time.Time) {}) }

// StandAside follows a step of background work that has held writers up since
// start. It leaves them most of the time, so that few writes meet a step.
func StandAside(start time.Time) {
	const negligible, share, longest = 20 * time.Microsecond, 4, 2 * time.Millisecond
	if held := time.Since(start); held > negligible {
		realtime.Sleep(min(share*held, longest))
	}
}

func (a *Arena) trimAll(afterZone func(start time.Time)) {
	a.mu.Lock()
	a.trim.scheduled = 0
	zones := 0
	if a.trim.peak-a.held() >= trimSlots {
		a.trim.peak = a.held()
		zones = a.chunks() * chunkZones
	}
	a.mu.Unlock()
	for z := range zones {
		start := time.Now()
		a.trimZone(z)
		afterZone(start)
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
	// It looks for free pages again only when a quarter of what it had has gone.
	thinned := !z.mapsFile && z.used <= sparseSlots && z.peak-z.used > z.peak/4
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
	c.releaseUnless(first, c.taken.has)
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

// empty releases a zone that has no slot in use, unless it has no pages.
func (z *zone) empty(memory []byte) {
	if z.peak > 0 || z.mapsFile {
		z.peak = 0
		z.release(memory)
	}
}

// releaseUnless releases the pages on which no slot is needed, in the zone that starts at a place.
func (c *chunk) releaseUnless(from uint, needed func(place uint) bool) {
	run, to := from, from+zoneSlots
	for place := from; place <= to; place++ {
		if place == to || needed(place) {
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
	for number := range a.chunks() * chunkZones {
		z, memory := a.zone(number)
		z.release(memory)
	}
}
