package arena

import (
	"fmt"

	"github.com/offheap-go/bbtree/internal/fault"
)

// Alloc takes the lowest free slot, without touching it: its contents are
// arbitrary. floor is at least the first uint64 that any slot held when it was
// freed, so a version word that starts above it never goes backwards.
//
// The error wraps bbtree.ErrFull or bbtree.ErrClosed. With pastLimit, only the
// system's refusal makes the arena full.
func (a *Arena) Alloc(pastLimit bool) (s Slot, floor uint64, err error) {
	var one [1]Slot
	floor, err = a.AllocAll(one[:], pastLimit)
	return one[0], floor, err
}

// AllocAll is Alloc for every element of slots, or for none.
func (a *Arena) AllocAll(slots []Slot, pastLimit bool) (floor uint64, err error) {
	a.mu.Lock()
	for i := range slots {
		if slots[i], err = a.alloc(pastLimit); err != nil {
			was := a.floor // what these hold is no version
			for _, s := range slots[:i] {
				a.free(s)
			}
			a.floor = was
			break
		}
	}
	floor = a.floor
	a.mu.Unlock()
	return floor, err
}

func (a *Arena) alloc(pastLimit bool) (Slot, error) {
	if a.closed {
		return 0, errClosed
	}
	if a.limit != 0 && !pastLimit && (a.used+1)*SlotSize > a.limit-a.reserve {
		return 0, limitError(a.limit)
	}
	if m := a.image; m != nil {
		if err := m.ensureRoom(m.margin(pastLimit)); err != nil {
			return 0, err
		}
	}
	return a.takeLowest()
}

// A limitError is formatted only if it is read: a cache that is full gets one
// for most of its writes.
type limitError int64

func (e limitError) Error() string {
	return fmt.Sprintf("%v: the limit of %d bytes is reached", fault.ErrFull, int64(e))
}

func (limitError) Unwrap() error { return fault.ErrFull }

func (a *Arena) takeLowest() (Slot, error) {
	index, ok := a.roomy.lowest()
	if !ok {
		index = a.chunks()
		if err := a.grow(); err != nil {
			return 0, err
		}
	}
	s := Slot(index<<ChunkShift) + Slot(a.table.chunk(index).lowestFree())
	a.take(s)
	if s%zoneSlots == 0 && (s >= smallStart/SlotSize || a.chunks() > 1) {
		a.readyAhead(int(s / zoneSlots))
		a.collectIfDue()
	}
	return s, nil
}

// HasReserve reports whether part of the limit is kept back; see [Image.SetLimit].
func (a *Arena) HasReserve() bool { return a.reserve != 0 }

// CanLend reports whether so many more slots are within the limit, its reserve
// included.
func (a *Arena) CanLend(slots int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return (a.used+int64(slots))*SlotSize <= a.limit
}

// take marks a free slot as in use.
func (a *Arena) take(s Slot) {
	a.occupy(s)
	a.used++
	if a.image != nil {
		a.image.noteTaken(s)
	}
}

// occupy keeps a free slot from being handed out, and vacate undoes that.
func (a *Arena) occupy(s Slot) {
	c, place := a.locate(s)
	c.take(place)
	if c.used == chunkSlots {
		a.roomy.remove(int(s >> ChunkShift))
	}
	if c.sparse && c.used > denseSlots {
		c.makeDense()
	}
}

func (a *Arena) vacate(s Slot) {
	c, place := a.locate(s)
	c.put(place)
	a.roomy.add(int(s >> ChunkShift))
}

// Free gives back slots. They stay readable, but may turn to zeros at any time.
func (a *Arena) Free(slots ...Slot) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	a.trim.peak = max(a.trim.peak, a.held())
	for _, s := range slots {
		a.free(s)
	}
	a.pace.least = min(a.pace.least, a.used)
	a.scheduleTrim()
}

func (a *Arena) free(s Slot) {
	c, place := a.locate(s)
	if s == 0 || !c.taken.has(place) {
		panic(fmt.Sprintf("bbtree: slot %d is freed but not in use", s))
	}
	a.floor = max(a.floor, a.table.version(s))
	a.used--
	if a.image != nil {
		a.image.noteFreed(s)
	} else {
		a.vacate(s)
	}
}
