package arena

import "math/bits"

// A bitmap has a bit for each place in a chunk.
type bitmap [chunkSlots / 64]uint64

func (b *bitmap) has(place uint) bool { return b[place/64]>>(place%64)&1 != 0 }
func (b *bitmap) set(place uint)      { b[place/64] |= 1 << (place % 64) }
func (b *bitmap) clear(place uint)    { b[place/64] &^= 1 << (place % 64) }

// anyIn reports whether a bit is set in an aligned group of at most 64 places.
func (b *bitmap) anyIn(first, count uint) bool { return b[first/64]>>(first%64)<<(64-count) != 0 }

// zone returns the words of the zone that starts at a place.
func (b *bitmap) zone(first uint) *[zoneSlots / 64]uint64 {
	return (*[zoneSlots / 64]uint64)(b[first/64:])
}

// next returns the first set place at or after from, or chunkSlots.
func (b *bitmap) next(from uint) uint {
	for ; from < chunkSlots; from = (from/64 + 1) * 64 {
		if rest := b[from/64] >> (from % 64); rest != 0 {
			return from + uint(bits.TrailingZeros64(rest))
		}
	}
	return chunkSlots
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

// countZone returns how many bits are set in the zone that starts at a place.
func (b *bitmap) countZone(first uint) (count int32) {
	for _, word := range b.zone(first) {
		count += int32(bits.OnesCount64(word))
	}
	return count
}
