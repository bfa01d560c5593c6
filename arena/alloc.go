package arena

import (
	"fmt"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/fault"
)

// Alloc takes the lowest free slot, without touching it: its contents are
// arbitrary. floor is at least the first uint64 that any slot held when it was
// freed, so a version word that starts above it never goes backwards.
//
// The error wraps bbtree.ErrFull or bbtree.ErrClosed. With pastLimit, only the
// system's refusal makes the arena full.
func (a *Arena) Alloc(pastLimit bool) (s Slot, floor uint64, err error) {
	a.mu.Lock()
	s, err = a.alloc(pastLimit)
	floor = a.floor
	a.mu.Unlock()
	return s, floor, err
}

func (a *Arena) alloc(pastLimit bool) (Slot, error) {
	if a.closed {
		return 0, errClosed
	}
	if a.limit != 0 && !pastLimit && (a.used+1)*SlotSize > a.limit {
		return 0, fmt.Errorf("%w: the limit of %d bytes is reached", fault.ErrFull, a.limit)
	}
	index, ok := a.roomy.lowest()
	if !ok {
		index = a.chunks()
		if err := a.grow(); err != nil {
			return 0, err
		}
	}
	s := Slot(index<<ChunkShift) + Slot(a.table.chunk(index).lowestFree())
	a.take(s)
	return s, nil
}

// take marks a free slot as in use.
func (a *Arena) take(s Slot) {
	index := int(s >> ChunkShift)
	c := a.table.chunk(index)
	c.take(uint(s % chunkSlots))
	if c.used == chunkSlots {
		a.roomy.remove(index)
	}
	if c.sparse && c.used > denseSlots {
		c.makeDense()
	}
	a.used++
}

// Free gives back a slot. It stays readable, but may turn to zeros at any time.
func (a *Arena) Free(s Slot) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	index, place := int(s>>ChunkShift), uint(s%chunkSlots)
	if s == 0 || index >= a.chunks() || !a.table.chunk(index).isTaken(place) {
		panic(fmt.Sprintf("bbtree: slot %d is freed but not in use", s))
	}
	a.floor = max(a.floor, a.table.version(s))
	a.table.chunk(index).put(place)
	a.roomy.add(index)
	a.trim.peak = max(a.trim.peak, a.used)
	a.used--
	a.scheduleTrim()
}

// A chunkSet is a set of chunk numbers.
type chunkSet struct {
	words []uint64
	first int // the words before this one are zero
}

func (s *chunkSet) add(i int) {
	for i/64 >= len(s.words) {
		s.words = append(s.words, 0)
	}
	s.words[i/64] |= 1 << (i % 64)
	s.first = min(s.first, i/64)
}

func (s *chunkSet) remove(i int) { s.words[i/64] &^= 1 << (i % 64) }

func (s *chunkSet) lowest() (int, bool) {
	for ; s.first < len(s.words); s.first++ {
		if word := s.words[s.first]; word != 0 {
			return s.first*64 + bits.TrailingZeros64(word), true
		}
	}
	return 0, false
}
