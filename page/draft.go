package page

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// A Draft is a sorted list of one level's entries, of any length, on the Go
// heap. A split, merge or change of prefix that is not made in place loads nodes into a
// draft, edits the list, and writes ranges of it out as nodes.
//
// In a draft of branches every key is real, except the first of a range that is
// written: that one is left out, and belongs in the parent.
type Draft struct {
	layout Layout // at this level
	level  int

	words []int64 // fixed: the keys
	items []item  // slotted
	bytes []byte  // fixed: the values, in order; slotted: what items point into, with a wideBlock to spare
	spare []byte  // holds the key that Entry or Separator last made

	// Slotted, until the next edit: the length of the prefix that all keys share, and
	// under it the space that the entries before each take. See weigh.
	shared  int
	weights []int32
}

// An item is a slotted entry: a key, or the head of a spilled one, and right
// after it the value or the value's Ref.
type item struct {
	at, keyLen, valueLen int32
	spilledValue         bool
	keyRef               Ref
}

// Reset empties the draft and sets what it is for.
func (d *Draft) Reset(layout Layout, level int) {
	d.layout, d.level = layout.AtLevel(level), level
	d.words, d.items, d.bytes, d.weights = d.words[:0], d.items[:0], d.bytes[:0], d.weights[:0]
}

// Len returns the number of entries.
func (d *Draft) Len() int { return len(d.words) + len(d.items) }

// Level returns the level of the nodes that the draft writes.
func (d *Draft) Level() int { return d.level }

// Load inserts all of n's entries before entry at.
func (d *Draft) Load(table *arena.Table, at int, n *Node) { d.LoadRange(table, at, n, 0, n.Count()) }

// LoadRange inserts n's entries from one index up to another before entry at.
func (d *Draft) LoadRange(table *arena.Table, at int, n *Node, from, to int) {
	count := to - from
	if d.layout.Kind == Fixed {
		width := int(d.layout.ValueWidth)
		d.words, d.bytes = opened(d.words, at, count), opened(d.bytes, at*width, count*width)
		n.inOrder(d.words[at:][:count], d.bytes[at*width:][:count*width], from)
		return
	}
	d.items, d.weights = opened(d.items, at, count), d.weights[:0]
	offsets, prefix, items := n.offsets(n.Count()), n.Prefix(), d.items[at:][:count]
	end := len(d.bytes)
	space := slices.Grow(d.bytes, count*MaxInlineKey+Size+2*wideBlock)
	space = space[:cap(space)]
	for k := range items {
		i, it := from+k, &items[k]
		summary, start, next := n.summaries[i&63], int(offsets[i&63]&OffsetMask), offsets[(i+1)&63]
		suffixLen, cellLen := int(uint8(summary)), int(next&OffsetMask)-start
		it.at, it.keyLen, it.spilledValue, it.keyRef = int32(end), int32(len(prefix)+suffixLen), next&spilledValue != 0, Ref{}
		if suffixLen == SpilledKey {
			it.keyLen, it.keyRef = MaxInlineKey, n.KeyRef(i)
			end = len(Ref{it.keyRef.Head, MaxInlineKey}.Append(table, space[:end]))
			start, cellLen = start+refSize, cellLen-refSize
		} else {
			moveWide(space[end:], prefix)
			binary.BigEndian.PutUint64(space[end+len(prefix):], uint64(summary^least))
			end += len(prefix) + min(suffixLen, SummaryBytes)
		}
		moveWide(space[end:], n.Bytes()[start:start+cellLen])
		end += cellLen
		it.valueLen = int32(end) - it.at - it.keyLen
	}
	d.bytes = space[:end]
}

// wideBlock is more than most cells take, so that moving one has no branch to miss.
const wideBlock = 64

// moveWide is copy, but reads and writes up to wideBlock bytes too many.
//
// Safety: src is in a slot, past which a slot's worth may be read, or in a draft's
// bytes, which have that much spare.
func moveWide(dst, src []byte) {
	_ = dst[len(src)+wideBlock-1]
	moveBlocks(unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src)), len(src))
}

func moveBlocks(to, from unsafe.Pointer, size int) {
	for at := 0; ; at += wideBlock {
		to, from := (*[4][wideBlock / 4]byte)(unsafe.Add(to, at)), (*[4][wideBlock / 4]byte)(unsafe.Add(from, at))
		to[0] = from[0]
		to[1] = from[1]
		to[2] = from[2]
		to[3] = from[3]
		if at+wideBlock >= size {
			return
		}
	}
}

// opened returns s with count elements of any value inserted at an index.
func opened[T any](s []T, at, count int) []T {
	s = slices.Grow(s, count)[:len(s)+count]
	copy(s[at+count:], s[at:])
	return s
}

// Insert copies e in before entry at.
func (d *Draft) Insert(at int, e *Entry) {
	if d.layout.Kind == Fixed {
		d.words = slices.Insert(d.words, at, entry.Word(e.Key))
		d.bytes = slices.Insert(d.bytes, at*int(d.layout.ValueWidth), e.Value...)
		return
	}
	d.weights = d.weights[:0]
	key, value := e.Key[:min(len(e.Key), MaxInlineKey)], e.Value
	var ref [refSize]byte
	if e.ValueRef.Head != 0 {
		value = ref[:]
		e.ValueRef.put(value)
	}
	d.items = slices.Insert(d.items, at,
		item{int32(len(d.bytes)), int32(len(key)), int32(len(value)), e.ValueRef.Head != 0, e.KeyRef})
	d.bytes = append(append(slices.Grow(d.bytes, len(key)+len(value)+wideBlock), key...), value...)
}

// InsertEdge inserts a branch's entry: an edge, and the key of separator.
func (d *Draft) InsertEdge(at int, separator *Entry, edge Edge) {
	value := edge.Bytes()
	d.Insert(at, &Entry{Key: separator.Key, KeyRef: separator.KeyRef, Value: value[:]})
}

// Delete drops the entries from i up to j. Their chains stay.
func (d *Draft) Delete(i, j int) {
	if d.layout.Kind == Fixed {
		width := int(d.layout.ValueWidth)
		d.words, d.bytes = slices.Delete(d.words, i, j), slices.Delete(d.bytes, i*width, j*width)
	} else {
		d.items, d.weights = slices.Delete(d.items, i, j), d.weights[:0]
	}
}

// Shift drops the first entries of a draft that was filled in order and has more,
// and frees their space.
func (d *Draft) Shift(count int) {
	if d.Delete(0, count); d.layout.Kind == Slotted {
		dropped := d.items[0].at
		d.bytes = d.bytes[:copy(d.bytes, d.bytes[dropped:])]
		for i := range d.items {
			d.items[i].at -= dropped
		}
	}
}

// SetKey gives entry i of a draft of branches the key of separator.
func (d *Draft) SetKey(i int, separator *Entry) {
	edge := d.Edge(i)
	d.Delete(i, i+1)
	d.InsertEdge(i, separator, edge)
}

func (d *Draft) key(i int) []byte {
	it := &d.items[i]
	return d.bytes[it.at : it.at+it.keyLen]
}

// sharedLen is SharedLen of two slotted keys.
func (d *Draft) sharedLen(i, j int) int {
	a, b := &d.items[i], &d.items[j]
	all := unsafe.Pointer(unsafe.SliceData(d.bytes))
	return mismatch(unsafe.Add(all, a.at), unsafe.Add(all, b.at), int(min(a.keyLen, b.keyLen)))
}

// Entry returns entry i, valid until the next call on d.
func (d *Draft) Entry(i int) Entry {
	if d.layout.Kind == Fixed {
		width := int(d.layout.ValueWidth)
		d.spare = entry.AppendWord(d.spare[:0], d.words[i], int(d.layout.KeyWidth))
		return Entry{Key: d.spare, Value: d.bytes[i*width : (i+1)*width]}
	}
	it := &d.items[i]
	e := Entry{Key: d.key(i), KeyRef: it.keyRef, Value: d.bytes[it.at+it.keyLen:][:it.valueLen]}
	if it.spilledValue {
		e.Value, e.ValueRef = nil, refFrom(e.Value)
	}
	return e
}

// Edge returns edge i of a draft of branches.
func (d *Draft) Edge(i int) Edge { return edgeFrom(d.edgeBytes(i)) }

// SetEdge replaces edge i of a draft of branches.
func (d *Draft) SetEdge(i int, e Edge) { *(*[EdgeSize]byte)(d.edgeBytes(i)) = e.Bytes() }

func (d *Draft) edgeBytes(i int) []byte {
	if d.layout.Kind == Fixed {
		return d.bytes[i*EdgeSize:]
	}
	return d.bytes[d.items[i].at+d.items[i].keyLen:]
}

// Entries counts the leaf entries in or below the range.
func (d *Draft) Entries(from, to int) uint32 {
	if d.level == 0 {
		return uint32(to - from)
	}
	var sum uint32
	for i := from; i < to; i++ {
		sum += d.Edge(i).Entries
	}
	return sum
}

// Separator returns the shortest key that parts entry i of a draft of leaves
// from the one before it, valid until the next call on d.
func (d *Draft) Separator(table *arena.Table, i int) []byte {
	if d.layout.Kind == Fixed {
		return d.Entry(i).Key
	}
	right, shared := d.key(i), d.sharedLen(i-1, i)
	if shared == MaxInlineKey { // only the chains can tell
		d.spare = d.items[i].keyRef.Append(table, d.spare[:0])
		length := len(d.spare)
		d.spare = d.items[i-1].keyRef.Append(table, d.spare)
		right = d.spare[:length]
		shared = max(shared, SharedLen(d.spare[length:], right))
	}
	return right[:shared+1]
}

// Write makes n the node of a range that fits.
func (d *Draft) Write(n *Node, from, to int) {
	d.layout.Format(n, d.level)
	count := to - from
	n.count = uint8(count)
	if d.layout.Kind == Fixed {
		width := int(d.layout.ValueWidth)
		copy(n.keys()[:], d.words[from:to])
		copy(n.Bytes()[n.valuesAt:], d.bytes[from*width:to*width])
		if d.level > 0 {
			n.keys()[0] = least
		}
		n.summarizeInOrder()
		return
	}
	prefix, offsets, b := d.prefix(from, to), n.offsets(count), n.Bytes()
	n.prefixLen = uint8(len(prefix))
	at := slottedOverhead + EntryOverhead*count
	at += copy(b[at:], prefix)
	offsets[0] = uint16(at)
	// Words and blocks are read past any key, and a block may stay in the node's free
	// space. What an earlier draft left there is another map's, and must not reach a file.
	d.bytes = slices.Grow(d.bytes, wideBlock)
	clear(d.bytes[len(d.bytes):][:wideBlock])
	all, keyless := d.bytes[:cap(d.bytes)], d.firstKey(0)
	for i := range d.items[from:to] {
		it := &d.items[from+i]
		start, valueAt := int(it.at)+len(prefix), int(it.at+it.keyLen)
		switch {
		case i < keyless:
			n.summaries[i], start = least, valueAt
		case it.keyRef.Head != 0:
			n.summaries[i], start = summarize(d.bytes[start:valueAt], true), valueAt
			it.keyRef.put(b[at:])
			at += refSize
		default:
			taken := min(valueAt-start, SummaryBytes)
			head := binary.BigEndian.Uint64(all[start:]) &^ (math.MaxUint64 >> (8 * taken & 63))
			n.summaries[i&63], start = int64(head)^least|int64(valueAt-start), start+taken
		}
		cell := all[start : valueAt+int(it.valueLen)]
		if at+len(cell)+wideBlock <= Size {
			moveWide(b[at:], cell)
		} else {
			copy(b[at:], cell)
		}
		at += len(cell)
		offsets[(i+1)&63] = uint16(at)
		if it.spilledValue {
			offsets[(i+1)&63] |= spilledValue
		}
	}
}
