package wal

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
)

// A Reader reads a log, whatever its bytes.
type Reader struct {
	Header
	file   io.ReaderAt
	size   int64
	places map[Position]int64 // the offset of each block, by its start
	block  []byte             // the one being scanned
	piece  []byte
	value  []byte // the last staged value
	budget int64  // bytes of pieces left to read: no honest log uses one twice
}

// NewReader reads the header of the log in a file of size bytes, and finds its blocks.
func NewReader(file io.ReaderAt, size int64, layout Layout) (*Reader, error) {
	if size < layout.headers[1]+headerSize {
		return nil, fmt.Errorf("%w: the log is cut short, at %d bytes", fault.ErrCorrupt, size)
	}
	r := &Reader{file: file, size: size, places: make(map[Position]int64)}
	buffer := make([]byte, headerSize)
	for _, offset := range layout.headers {
		if err := r.read(buffer, offset); err != nil {
			return nil, err
		}
		if h, ok := decodeHeader(buffer); ok && h.Synced >= r.Synced {
			r.Header = h
		}
	}
	if r.BlockSize == 0 {
		return nil, fmt.Errorf("%w: the log has no valid header", fault.ErrCorrupt)
	}
	for offset := layout.origin; offset < size; offset += int64(r.BlockSize) {
		if err := r.read(buffer[:blockHeaderSize], offset); err != nil {
			return nil, err
		}
		if start, ok := decodeBlockHeader(buffer, r.ID); ok && start < math.MaxInt64 && start%Position(r.BlockSize) == 0 {
			r.places[start] = offset
		}
	}
	r.block, r.piece = make([]byte, r.BlockSize), make([]byte, 2*MaxInline)
	return r, nil
}

// read fills b from the file, with zeros for what lies past its end.
func (r *Reader) read(b []byte, offset int64) error {
	n, err := r.file.ReadAt(b, offset)
	clear(b[n:])
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Offset returns where in the file a position lies, if its block is there.
func (r *Reader) Offset(at Position) (offset int64, ok bool) {
	within := at % Position(r.BlockSize)
	offset, ok = r.places[at-within]
	return offset + int64(within), ok
}

// Blocks yields the offsets of the blocks that a replay from a cut may read. Past a
// missing one, what looks like a block may be anything.
func (r *Reader) Blocks(from Cut) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		size := Position(r.BlockSize)
		next := from.At - from.At%size
		for start, offset := range r.places {
			if start+size > from.Keep && start < next && !yield(offset) {
				return
			}
		}
		for offset, ok := r.places[next]; ok && yield(offset); offset, ok = r.places[next] {
			next += size
		}
	}
}

// load reads the stream from at into b, as far as b and the block go.
func (r *Reader) load(b []byte, at Position) ([]byte, error) {
	offset, ok := r.Offset(at)
	if !ok {
		return nil, nil
	}
	b = b[:min(len(b), int(r.BlockSize)-int(at%Position(r.BlockSize)))]
	return b, r.read(b, offset)
}

// parse returns the record that src starts with, or a size of 0.
func (r *Reader) parse(src []byte, at Position) (record Record, size int) {
	if len(src) < checksumSize {
		return Record{}, 0
	}
	body := src[checksumSize:]
	record, size = parseRecord(body)
	if size == 0 || le.Uint32(src) != checksum(r.ID, at, body[:size]) {
		return Record{}, 0
	}
	return record, checksumSize + size
}

// Replay calls apply with each record from a position on, until the log ends
// or apply fails, and returns where it stopped. The record's bytes are valid
// during the call. An end before the synced position is ErrCorrupt; a later one
// is the tail that a crash left.
func (r *Reader) Replay(from Position, apply func(at Position, record Record) error) (end Position, err error) {
	blockSize := Position(r.BlockSize)
	r.budget = r.size
	var rest []byte
	for at := from; ; {
		if len(rest) == 0 {
			if at%blockSize == 0 {
				at += blockHeaderSize
			}
			if rest, err = r.load(r.block, at); err != nil {
				return at, err
			}
		}
		record, size := r.parse(rest, at)
		if record.Kind&staged != 0 {
			record.Kind &^= staged
			if record.Value, err = r.assemble(record.Value, at); err != nil {
				return at, err
			} else if record.Value == nil {
				size = 0
			}
		}
		switch {
		case size == 0 && at < r.Synced:
			return at, fmt.Errorf("%w: the log's record at position %d is damaged or missing, and it was synced up to %d", fault.ErrCorrupt, at, r.Synced)
		case size == 0:
			return at, nil
		case record.Kind == skip:
			size = len(rest)
		case record.Kind == piece:
		case record.Kind < Put || record.Kind > Batch:
			return at, fmt.Errorf("%w: the log's record at position %d is of unknown %v", fault.ErrCorrupt, at, record.Kind)
		default:
			if err := apply(at, record); err != nil {
				return at, err
			}
		}
		at, rest = at+Position(size), rest[size:]
	}
}

// assemble joins the pieces of a staged value, following each one's link to
// the one before. It returns nil if any is missing.
func (r *Reader) assemble(link []byte, before Position) ([]byte, error) {
	r.value = r.value[:0]
	for len(link) == positionSize && r.budget > 0 {
		at := Position(le.Uint64(link))
		if at == 0 && len(r.value) > 0 {
			slices.Reverse(r.value)
			return r.value, nil
		}
		if at >= before {
			break
		}
		src, err := r.load(r.piece, at)
		if err != nil {
			return nil, err
		}
		record, size := r.parse(src, at)
		if record.Kind != piece {
			break
		}
		r.budget -= int64(size)
		// The pieces come last first, so the value is gathered backwards.
		slices.Reverse(record.Value)
		r.value = append(r.value, record.Value...)
		link, before = record.Key, at
	}
	return nil, nil
}
