package view

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
)

// A run is the space in which a batch's keys, or its values, are decoded together.
// What it returns lasts until it is used again or the batch changes. That ends
// before an encoding that is malformed, and it panics if the first one is.
type run[T any] struct {
	items   []T
	encoded []byte
}

// A strip is encodings that lie end to end.
type strip struct {
	bytes []byte
	start int   // what ends are counted from
	ends  []int // nil if the encodings have one width
}

func stripOf(all []byte, ends []int, first, count int) (s strip) {
	if first > 0 {
		s.start = ends[first-1]
	}
	s.ends = ends[first:][:count]
	s.bytes = all[s.start:s.ends[count-1]]
	return s
}

// room returns count items, whatever they hold.
func (r *run[T]) room(count int) []T {
	if len(r.items) < count {
		r.items = make([]T, max(count, min(2*len(r.items), longestBatch)))
	}
	return r.items[:count]
}

func (r *run[T]) decodeKeys(c *Coder[T], b *entry.Batch, first, count int) []T {
	if len(b.Words) == 0 {
		return r.decode(c, stripOf(b.Keys, b.KeyEnds, first, count), count)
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
	r.encoded = encoded
	return r.decode(c, strip{bytes: encoded}, count)
}

func (r *run[T]) decodeValues(c *Coder[T], b *entry.Batch, first, count int) []T {
	if len(b.Words) == 0 {
		return r.decode(c, stripOf(b.Values, b.ValueEnds, first, count), count)
	}
	return r.decode(c, strip{bytes: b.Values[first*b.ValueWidth:][:count*b.ValueWidth]}, count)
}

func (r *run[T]) decode(c *Coder[T], s strip, count int) []T {
	if c.shape == plan.Memory && c.Width > 0 && len(s.bytes) == count*c.Width && isAligned[T](s.bytes) {
		return valuesIn[T](s.bytes, count)
	}
	items := r.room(count)
	switch {
	case c.flat && c.plan.DecodeRun(s.bytes, unsafe.Pointer(unsafe.SliceData(items)), count):
		return items
	case c.isText() && s.ends != nil:
		cutText(items, c.shape, s)
		return items
	case c.scribbles():
		r.encoded = append(r.encoded[:0], s.bytes...)
		s.bytes = r.encoded
	}
	var err error
	for i, start, width := 0, 0, len(s.bytes)/count; i < len(items); i++ {
		end := start + width
		if s.ends != nil {
			end = s.ends[i] - s.start
		}
		if src := s.bytes[start:end:end]; c.custom != nil {
			items[i], err = c.custom.Decode(src)
		} else {
			items[i], err = c.consume(src)
		}
		if start = end; err != nil && i > 0 {
			return items[:i]
		} else if err != nil {
			panic(c.decodeError(err))
		}
	}
	return items
}

// textBlock is how many bytes of short strings share an allocation, and so the
// most that keeping one of them can keep alive.
const textBlock = 1024

// cutText copies out a strip of strings or byte slices.
func cutText[T any](dst []T, shape plan.Shape, s strip) {
	for len(dst) > 0 {
		count := len(dst)
		if len(s.bytes) > textBlock {
			for count = 1; s.ends[count%len(dst)]-s.start <= textBlock && count < len(dst); {
				count++
			}
		}
		size := s.ends[count-1] - s.start
		block, start := bytes.Clone(s.bytes[:size]), 0
		for i, end := range s.ends[:count] {
			end -= s.start
			setText(&dst[i], shape, block[start:end])
			start = end
		}
		dst, s = dst[count:], strip{s.bytes[size:], s.start + size, s.ends[count:]}
	}
}
