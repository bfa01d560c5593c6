package packfile

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

// A Writer writes a packed file in one pass. It holds one unfinished block per
// level, and none of the values' long bytes.
type Writer struct {
	out      output
	footer   footer
	splitter splitter
	levels   []level
	lastKey  []byte
	closed   bool

	// The unfinished leaf's values.
	columns   []columnBuilder
	heapStart int64
	shareable map[string]int64 // where short runs of bytes lie in the heap

	pieces [][]byte // space for a value's fields
	space  []byte   // space for a block
}

// A level is an unfinished block.
type level struct {
	keys     keyList
	children []extent
}

// An extent is where a block lies in the file.
type extent struct {
	offset int64
	size   int
}

// A keyList is up to a block's worth of keys, back to back.
type keyList struct {
	bytes []byte
	n     int
	ends  [fanOut + 1]int
}

func (l *keyList) len() int { return l.n }
func (l *keyList) reset()   { l.bytes, l.n = l.bytes[:0], 0 }

func (l *keyList) at(i int) []byte { return l.bytes[l.ends[i]:l.ends[i+1]] }

func (l *keyList) add(key []byte) {
	l.bytes = append(l.bytes, key...)
	l.n++
	l.ends[l.n] = len(l.bytes)
}

// An output counts and checksums what it writes, and keeps the first error.
type output struct {
	w        *bufio.Writer
	offset   int64
	checksum uint32
	err      error
}

func (o *output) writeUnchecked(p []byte) {
	_, o.err = o.w.Write(p)
	o.offset += int64(len(p))
}

func (o *output) write(p []byte) {
	o.checksum = crc32.Update(o.checksum, castagnoli, p)
	o.writeUnchecked(p)
}

func (o *output) writeChecksum() {
	o.writeUnchecked(le.AppendUint32(o.w.AvailableBuffer(), o.checksum))
}

// NewWriter starts a file of entries of the given types.
func NewWriter(to io.Writer, types Types) (*Writer, error) {
	if !types.validWidths() {
		return nil, entry.CheckSize(types.KeyWidth, types.ValueWidth)
	}
	w := &Writer{
		out:       output{w: bufio.NewWriterSize(to, 64<<10), checksum: Version},
		splitter:  newSplitter(types),
		levels:    make([]level, 1, maxHeight+1),
		heapStart: int64(preambleSize),
		shareable: map[string]int64{},
	}
	w.footer = footer{types: types, fields: w.splitter.fields()}
	w.columns = make([]columnBuilder, len(w.footer.fields))
	w.out.writeUnchecked(le.AppendUint32([]byte(Magic), Version))
	return w, nil
}

// Add appends an entry, whose key must be above all earlier ones. If it refuses
// the entry, the writer stays usable. After a failed write it does not.
func (w *Writer) Add(key, value []byte) error {
	if err := w.admit(key, value); err != nil {
		return err
	}
	if w.footer.entries == 0 {
		w.footer.firstKey = bytes.Clone(key)
	}
	w.footer.entries++
	w.lastKey = append(w.lastKey[:0], key...)

	slot := w.levels[0].keys.len()
	w.levels[0].keys.add(key)
	for i, piece := range w.pieces {
		w.addField(i, slot, piece)
	}
	clear(w.pieces)
	for level := 0; w.levels[level].keys.len() == fanOut; level++ {
		w.finishBlock(level)
	}
	return w.out.err
}

// admit refuses an entry, or cuts its value into w.pieces.
func (w *Writer) admit(key, value []byte) error {
	if w.closed {
		return fault.ErrClosed
	}
	if w.out.err != nil {
		return w.out.err
	}
	if err := entry.CheckSize(len(key), len(value)); err != nil {
		return err
	}
	if w.footer.entries == math.MaxInt {
		return fmt.Errorf("%w: the file has as many entries as an int can count", fault.ErrFull)
	}
	if w.footer.entries > 0 {
		if c := bytes.Compare(key, w.lastKey); c == 0 {
			return fmt.Errorf("%w: the key repeats the one before it", fault.ErrOrder)
		} else if c < 0 {
			return fmt.Errorf("%w: the key is below the one before it", fault.ErrOrder)
		}
	}
	types := &w.footer.types
	if !fitsWidth(len(key), types.KeyWidth) {
		return fmt.Errorf("%w: a key of %d bytes is not a %s", fault.ErrType, len(key), types.KeyCodec)
	}
	var ok bool
	if w.pieces, ok = w.splitter.split(w.pieces[:0], value); !ok || !fitsWidth(len(value), types.ValueWidth) {
		return fmt.Errorf("%w: a value of %d bytes is not a %s", fault.ErrType, len(value), types.ValueCodec)
	}
	return nil
}

func (w *Writer) addField(i, slot int, piece []byte) {
	field, c := w.footer.fields[i], &w.columns[i]
	if !bytes.Equal(piece, zeros[:field.size]) {
		c.count = slot + 1
	}
	if field.kind == bytesField {
		c.numbers[slot], c.offsets[slot] = uint64(len(piece)), w.addToHeap(piece)
	} else {
		var padded [8]byte
		copy(padded[:], piece)
		c.numbers[slot] = le.Uint64(padded[:])
	}
}

// addToHeap returns where the leaf's heap has these bytes.
func (w *Writer) addToHeap(piece []byte) int64 {
	offset := w.out.offset
	if len(piece) <= maxSharedSize {
		if earlier, ok := w.shareable[string(piece)]; ok {
			return earlier
		}
		w.shareable[string(piece)] = offset
	}
	w.out.write(piece)
	return offset
}

// finishBlock writes the unfinished block of a level, and hands it to the next.
func (w *Writer) finishBlock(height int) {
	if height == len(w.levels)-1 {
		w.levels = append(w.levels, level{})
	}
	l, parent := &w.levels[height], &w.levels[height+1]
	offset := w.out.offset

	b := w.space[:0]
	if w.footer.types.hasWordKeys() {
		b = appendWordKeys(b, &l.keys)
	} else if b = appendFrontKeys(b, &l.keys); height > 0 {
		b = appendSummaries(b, &l.keys, height)
	}
	if height == 0 {
		b = w.appendColumns(b, offset)
	} else {
		b = appendChildren(b, l.children, offset)
	}
	w.out.write(b)
	w.out.writeChecksum()
	w.space, w.heapStart = b, w.out.offset

	parent.keys.add(l.keys.at(0))
	parent.children = append(parent.children, extent{offset, len(b) + checksumSize})
	l.keys.reset()
	l.children = l.children[:0]
}

// appendColumns adds the payload of the leaf b, which will start at offset.
func (w *Writer) appendColumns(b []byte, offset int64) []byte {
	for i, field := range w.footer.fields {
		c := &w.columns[i]
		if c.count == 0 {
			continue
		}
		if field.kind == bytesField {
			b = c.appendPairs(b, i, offset)
		} else {
			b = c.appendNumbers(b, i, int(field.size))
		}
		b[payloadOffset]++
		c.count = 0
	}
	if hasHeap(w.footer.fields) {
		b = appendNarrow(b, uint64(offset-w.heapStart), heapSizeSize)
		clear(w.shareable)
	}
	return b
}

// appendChildren adds the payload of the branch b, which will start at offset.
func appendChildren(b []byte, children []extent, offset int64) []byte {
	var pairs [fanOut]pair
	width := 0
	for i, child := range children {
		pairs[i] = pair{uint64(offset - child.offset), uint64(child.size)}
		width = max(width, pairs[i].width())
	}
	b[payloadOffset] = byte(width)
	for _, p := range pairs[:len(children)] {
		b = appendPair(b, p, width)
	}
	return b
}

// Close finishes the file. It does not close the underlying writer. Further
// calls return what the first did.
func (w *Writer) Close() error {
	if w.closed {
		return w.out.err
	}
	w.closed = true
	height := heightFor(w.footer.entries)
	for level := range height {
		if w.levels[level].keys.len() > 0 {
			w.finishBlock(level)
		}
	}
	if height > 0 {
		w.footer.rootSize = w.levels[height].children[0].size
	}
	w.out.write(w.footer.appendTo(nil))
	w.out.writeChecksum()
	w.out.writeUnchecked([]byte(Magic))
	w.out.err = w.out.w.Flush()
	return w.out.err
}
