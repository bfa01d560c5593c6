package view

import (
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
)

// A run is the space in which a batch's keys, or its values, are decoded together.
// What it decodes lasts until it is used again or the batch changes. It stops
// before an encoding that is malformed, and panics if the first one is.
type run[T any] struct {
	items   []T
	encoded []byte
	ends    []int
}

// A strip is encodings that lie end to end. It is never copied whole: that would
// wait for every earlier store, those to new strings included.
type strip struct {
	bytes []byte
	start int   // what ends are counted from
	ends  []int // nil if the encodings have one width
}

func (s *strip) cut(all []byte, ends []int, first, count int) {
	if first > 0 {
		s.start = ends[first-1]
	}
	s.ends = ends[first:][:count]
	s.bytes = all[s.start:s.ends[count-1]]
}

// room returns count items, whatever they hold.
func (r *run[T]) room(count int) []T {
	if len(r.items) < count {
		const smallest = 256 // bytes; less would only be outgrown
		r.items = make([]T, max(count, smallest/int(1+unsafe.Sizeof(r.items[0])), min(2*len(r.items), longestBatch)))
	}
	return r.items[:count]
}

func (r *run[T]) decodeKeys(c *Coder[T], b *entry.Batch, first, count int) []T {
	var s strip
	if len(b.Words) == 0 {
		s.cut(b.Keys, b.KeyEnds, first, count)
		return r.decode(c, &s, count)
	}
	words := b.Words[first:][:count]
	if unsafe.Sizeof(*new(T)) <= 8 && c.isInteger() {
		keys, flip := r.room(count), c.flip
		for i, word := range words {
			setWord(&keys[i], word, flip)
		}
		return keys
	}
	encoded := slices.Grow(r.encoded[:0], 8*count)
	for _, word := range words {
		encoded = entry.AppendWord(encoded, word, b.KeyWidth)
	}
	r.encoded, s.bytes = encoded, encoded
	return r.decode(c, &s, count)
}

func (r *run[T]) decodeValues(c *Coder[T], b *entry.Batch, first, count int) []T {
	var s strip
	if len(b.Words) == 0 {
		s.cut(b.Values, b.ValueEnds, first, count)
	} else {
		s.bytes = b.Values[first*b.ValueWidth:][:count*b.ValueWidth]
	}
	return r.decode(c, &s, count)
}

func (r *run[T]) decode(c *Coder[T], s *strip, count int) []T {
	if c.shape == plan.Memory && c.Width > 0 && len(s.bytes) == count*c.Width && isAligned[T](s.bytes) {
		return valuesIn[T](s.bytes, count)
	}
	items := r.room(count)
	switch {
	case c.flat && c.plan.DecodeRun(s.bytes, unsafe.Pointer(unsafe.SliceData(items)), count):
		return items
	case c.isText() && s.ends != nil:
		cutText(items, s)
		return items
	case c.scribbles():
		r.encoded = append(r.encoded[:0], s.bytes...)
		s.bytes = r.encoded
	}
	if s.ends == nil {
		s.ends = r.evenEnds(len(s.bytes)/count, count)
	}
	decoded, err := c.consumeEach(items, s)
	if decoded == 0 {
		panic(c.decodeError(err))
	}
	return items[:decoded]
}

func (r *run[T]) evenEnds(width, count int) []int {
	r.ends = r.ends[:0]
	for i := range count {
		r.ends = append(r.ends, (i+1)*width)
	}
	return r.ends
}

// consumeEach decodes a strip that has ends, as far as the first error.
func (c *Coder[T]) consumeEach(items []T, s *strip) (decoded int, err error) {
	for start := 0; decoded < len(items); decoded++ {
		end := s.ends[decoded] - s.start
		src := s.bytes[start:end:end]
		if start = end; c.custom != nil {
			items[decoded], err = c.custom.Decode(src)
		} else {
			items[decoded], err = c.consume(src)
		}
		if err != nil {
			break
		}
	}
	return decoded, err
}

// textBlock is how many bytes of short strings share an allocation, and so the
// most that keeping one of them can keep alive.
const textBlock = 1024

// cutText copies out a strip of strings or byte slices.
func cutText[T any](dst []T, s *strip) {
	for len(dst) > 0 {
		count := len(dst)
		if len(s.bytes) > textBlock {
			count, _ = slices.BinarySearch(s.ends, s.start+textBlock+1)
			count = max(count, 1)
		}
		size := s.ends[count-1] - s.start
		setTexts(dst[:count], plan.Clone(s.bytes[:size]), s.start, s.ends)
		dst, s.bytes, s.start, s.ends = dst[count:], s.bytes[size:], s.start+size, s.ends[count:]
	}
}
