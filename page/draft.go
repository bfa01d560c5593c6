package page

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// A Draft is a sorted list of one level's entries, of any length, on the Go
// heap. Every split, merge and change of prefix loads nodes into a draft, edits
// the list, and writes ranges of it out as nodes.
//
// In a draft of branches every key is real, except the first of a range that is
// written: that one is left out, and belongs in the parent.
type Draft struct {
	layout Layout // at this level
	level  int

	words []int64 // fixed: the keys
	items []item  // slotted
	bytes []byte  // fixed: the values, in order; slotted: what items point into
	spare []byte  // holds the key that Entry or Separator last made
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
	d.words, d.items, d.bytes = d.words[:0], d.items[:0], d.bytes[:0]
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
		n.gather(d.words[at:][:count], d.bytes[at*width:][:count*width], from, 1)
		return
	}
	d.items = opened(d.items, at, count)
	offsets, prefix := n.offsets(n.Count())[from:], n.Prefix()
	for i, summary := range n.summaries[from:to] {
		it, suffixLen := &d.items[at+i], int(uint8(summary))
		cell := n.openSpan(int(offsets[i]&OffsetMask), int(offsets[i+1]&OffsetMask))
		*it = item{
			at:           int32(len(d.bytes)),
			valueLen:     int32(len(cell) - tailLen(summary)),
			spilledValue: offsets[i+1]&spilledValue != 0,
		}
		if suffixLen == SpilledKey {
			it.keyRef, cell = refFrom(cell), cell[refSize:]
			d.bytes = Ref{it.keyRef.Head, MaxInlineKey}.Append(table, d.bytes)
		} else {
			d.bytes = entry.AppendWord(entry.AppendBlock(d.bytes, prefix), summary, min(suffixLen, SummaryBytes))
		}
		d.bytes = entry.AppendBlock(d.bytes, cell)
		it.keyLen = int32(len(d.bytes)) - it.at - it.valueLen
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
	key, value := e.Key[:min(len(e.Key), MaxInlineKey)], e.Value
	var ref [refSize]byte
	if e.ValueRef.Head != 0 {
		value = ref[:]
		e.ValueRef.put(value)
	}
	d.items = slices.Insert(d.items, at,
		item{int32(len(d.bytes)), int32(len(key)), int32(len(value)), e.ValueRef.Head != 0, e.KeyRef})
	d.bytes = append(append(d.bytes, key...), value...)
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
		d.items = slices.Delete(d.items, i, j)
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
	left, right := d.key(i-1), d.key(i)
	shared := SharedLen(left, right)
	if shared == MaxInlineKey { // only the chains can tell
		d.spare = d.items[i].keyRef.Append(table, d.spare[:0])
		length := len(d.spare)
		d.spare = d.items[i-1].keyRef.Append(table, d.spare)
		right = d.spare[:length]
		shared = max(shared, SharedLen(d.spare[length:], right))
	}
	return right[:shared+1]
}

// firstKey is the first entry of a range whose key is written.
func (d *Draft) firstKey(from int) int { return from + min(d.level, 1) }

// prefix returns what the written keys of a slotted range share.
func (d *Draft) prefix(from, to int) []byte {
	if from = d.firstKey(from); from >= to {
		return nil
	}
	first := d.key(from)
	return first[:min(SharedLen(first, d.key(to-1)), maxPrefix)]
}

// size returns the space that an item takes under a prefix of that length.
func (it *item) size(prefixLen int) int {
	if it.keyRef.Head != 0 {
		return EntryOverhead + refSize + int(it.valueLen)
	}
	return EntryOverhead + max(int(it.keyLen)-prefixLen-SummaryBytes, 0) + int(it.valueLen)
}

// used returns the bytes that a node of the range would take.
func (d *Draft) used(from, to int) int {
	if d.layout.Kind == Fixed {
		return d.layout.fixedUsed(to - from)
	}
	prefixLen, first := len(d.prefix(from, to)), min(d.firstKey(from), to)
	used := slottedOverhead + prefixLen + (first-from)*(EntryOverhead+EdgeSize)
	for i := first; i < to; i++ {
		used += d.items[i].size(prefixLen)
	}
	return used
}

// Fits reports whether the range fits one node.
func (d *Draft) Fits(from, to int) bool {
	return to-from <= d.layout.capacity() && d.used(from, to) <= Size
}

// Sparse reports whether the whole draft should be merged with a neighbour.
func (d *Draft) Sparse() bool { return sparse(uint8(d.level), d.Len(), d.used(0, d.Len())) }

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
	d.bytes = slices.Grow(d.bytes, 64)
	clear(d.bytes[len(d.bytes):][:64])
	all := d.bytes[:cap(d.bytes)]
	for i := range count {
		it := &d.items[from+i]
		start, valueAt := it.at+int32(len(prefix)), it.at+it.keyLen
		switch {
		case from+i < d.firstKey(from):
			n.summaries[i], start = least, valueAt
		case it.keyRef.Head != 0:
			n.summaries[i], start = summarize(d.bytes[start:valueAt], true), valueAt
			it.keyRef.put(b[at:])
			at += refSize
		default:
			taken := min(valueAt-start, SummaryBytes)
			head := binary.BigEndian.Uint64(all[start:]) &^ (math.MaxUint64 >> (8 * taken & 63))
			n.summaries[i], start = int64(head)^least|int64(valueAt-start), start+taken
		}
		at = len(entry.AppendBlock(b[:at], all[start:valueAt+it.valueLen]))
		offsets[i+1] = uint16(at)
		if it.spilledValue {
			offsets[i+1] |= spilledValue
		}
	}
}
