package packfile

import (
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
)

// These decode a run of a leaf's slots, a column at a time.

// A run is neighbouring slots of a block, in the order of a walk.
type run struct {
	first, len int
	backward   bool
}

func (r run) step() int {
	if r.backward {
		return -1
	}
	return 1
}

func (r run) lowest() int { return min(r.first, r.first+r.step()*(r.len-1)) }

// A narrowReader reads a run of a column's elements, shifted left. It has what
// a loop would otherwise work out for each.
type narrowReader struct {
	first       spot
	stride      int
	mask, shift uint64
}

func (n *narrowReader) start(elements spot, r run, width int, shift uint) {
	n.first, n.stride, n.mask, n.shift = elements.plus(r.first*width), r.step()*width, lowBytes[width&15], uint64(shift&63)
}

func (n *narrowReader) at(i int) uint64 { return n.first.wordAt(i*n.stride) & n.mask << (n.shift & 63) }

// A sum is a run of numbers, each a base and an element from two columns.
type sum struct {
	base      uint64
	high, low narrowReader
}

// widenLanes is how many numbers the kernel stores at once.
const widenLanes = 4

// widen stores the first len(dst) numbers, and may overwrite the widenLanes-1 after them.
func (s *sum) widen(dst []int64, kernel bool) {
	if kernel {
		widenSum(&dst[:len(dst)+widenLanes-1][0], len(dst), s)
		return
	}
	base, high, low := s.base, s.high, s.low
	for i := range dst {
		dst[i] = int64(base + high.at(i) + low.at(i))
	}
}

// unpackWords returns a run's keys in space, as entry.Word has them.
func (f *File) unpackWords(space []int64, b wordBlock, r run) []int64 {
	words, unused := slices.Grow(space[:0], r.len+widenLanes)[:r.len], uint(64-8*f.types.KeyWidth)&63
	var s sum
	if s.base = b.base()<<unused ^ 1<<63; b.headWidth() == 0 {
		word, stride := s.base+uint64(r.first)<<b.headShift()<<unused, uint64(r.step())<<b.headShift()<<unused
		for i := range words {
			words[i], word = int64(word), word+stride
		}
		return words
	}
	s.high.start(b.heads(), r, b.headWidth(), b.headShift()+unused)
	s.low.start(b.tails(), r, b.tailWidth(), b.tailShift()+unused)
	s.widen(words, f.hasKernels())
	return words
}

// stored returns the part of a run that the column has elements for, and how many
// slots come before that part.
func (c column) stored(r run) (part run, skipped int) {
	if r.backward {
		skipped = max(r.first+1-c.count(), 0)
		return run{r.first - skipped, r.len - skipped, true}, skipped
	}
	return run{r.first, min(r.len, c.count()-r.first), false}, 0
}

// unpackNumbers returns a run's values in space, whose fields are all numbers.
func (w *Walker) unpackNumbers(space []byte, leaf block, r run) []byte {
	f, width := w.file, w.file.numbersWidth
	values := slices.Grow(space[:0], r.len*width+8*widenLanes)[:r.len*width]
	c := f.firstColumn(leaf)
	if width == 8 && f.isWholeRun(leaf, c, r) {
		c.widen(int64sIn(values)[:r.len], r, f.hasKernels())
		return values
	}
	clear(values)
	for range leaf.columns() {
		if part, skipped := c.stored(r); part.len > 0 {
			field, numbers := f.fields[c.field()], w.numbers[:part.len]
			c.widen(numbers, part, f.hasKernels())
			scatter(values[skipped*width+int(field.offset):], width, field.size, numbers)
		}
		c = c.next()
	}
	return values
}

// isWholeRun reports whether a leaf's first column has all of a run's values.
func (f *File) isWholeRun(leaf block, c column, r run) bool {
	return len(f.fields) == 1 && f.converter == nil && leaf.columns() == 1 && r.lowest()+r.len <= c.count()
}

func (c column) widen(dst []int64, r run, kernel bool) {
	var s sum
	s.base, s.low.first = c.base(), c.spot
	s.high.start(c.elements(), r, c.width(), c.shift())
	s.widen(dst, kernel)
}

// int64sIn returns all the capacity of b, which starts at a multiple of 8 bytes
// in an allocation of its own.
func int64sIn(b []byte) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(b))), cap(b)/8)
}

// scatter stores the low size bytes of each number, stride bytes apart.
func scatter(dst []byte, stride int, size uint8, numbers []int64) {
	switch size {
	case 8:
		scatterAs[int64](dst, stride, numbers)
	case 4:
		scatterAs[int32](dst, stride, numbers)
	case 2:
		scatterAs[int16](dst, stride, numbers)
	default:
		scatterAs[int8](dst, stride, numbers)
	}
}

func scatterAs[T int8 | int16 | int32 | int64](dst []byte, stride int, numbers []int64) {
	to := spotOf(dst[:(len(numbers)-1)*stride+8]) // which checks every store's bounds
	for i, x := range numbers {
		putNarrow(to.eightAt(i*stride), uint64(x), uint8(unsafe.Sizeof(T(0))))
	}
}

// unpackValues puts a run's values in the batch, or as many as fill it, and
// returns how many.
func (w *Walker) unpackValues(leaf block, r run) int {
	f, b := w.file, &w.Batch
	c, values, ends := f.firstColumn(leaf), b.Values, slices.Grow(b.ValueEnds, r.len)
	if f.isWholeRun(leaf, c, r) {
		elements, width, base := c.elements(), c.width(), c.base()
		for i := 0; i < r.len && len(values) < batchBytes; i++ {
			p := elements.pair(r.first+i*r.step(), width)
			p.length += base
			values = entry.AppendBlock(values, leaf.heapBytes(p))
			ends = append(ends, len(values))
		}
	} else {
		for i := 0; i < r.len && len(values) < batchBytes; i++ {
			values = f.appendValue(values, leaf, c, r.first+i*r.step())
			ends = append(ends, len(values))
		}
	}
	b.Values, b.ValueEnds = values, ends
	return len(ends)
}

// A frontRun is the state of decoding a block's keys one after another.
type frontRun struct {
	codes, restEnds spot // at the slot of the last key decoded
	rests           spot
	top, endWidth   int
}

// registerBytes is the longest key that the kernel builds. It reads as far before
// a key's rest, and writes as far past a key's start.
const registerBytes = overread

// unpackFrontKeys adds to keys, which holds the key of a slot, those of the next
// slots. It notes where each key ends, until keyEnds is full.
func (f *File) unpackFrontKeys(keys []byte, keyEnds []int, b frontBlock, slot int) []byte {
	keyEnds[0] = len(keys)
	done, previous := 1, 0
	if f.hasKernels() && b.headWidth() == 2 && len(keyEnds) > 1 && b.after(spotOf(f.data)) >= registerBytes {
		keys = slices.Grow(keys, registerBytes*len(keyEnds))
		r := frontRun{b.codes().plus(2 * slot), b.restEnds().plus(slot * b.tailWidth()), b.plus(b.restsAt()), b.top(), b.tailWidth()}
		if done = buildFrontKeys(&keys[:1][0], keyEnds, &r); done > 1 {
			keys, previous = keys[:keyEnds[done-1]], keyEnds[done-2]
		}
	}
	for ; done < len(keyEnds); done++ {
		start := len(keys)
		keys = entry.AppendBlock(keys, keys[previous:][:min(uint(b.shared(slot+done)), uint(start-previous))])
		keys = entry.AppendBlock(append(keys, byte(b.code(slot+done))), b.rest(slot+done))
		keyEnds[done], previous = len(keys), start
	}
	return keys
}
