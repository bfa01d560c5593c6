// Package packfile writes and reads packed files: immutable ordered maps from
// bytes to bytes that are searched in place. docs/packed.md draws the layout.
//
// A file is a tree of blocks in post-order. A leaf (level 0) holds entries and
// a branch holds children. Every block but the last of its level has exactly
// 64 slots, so the base-64 digits of an entry's index are the slots that lead
// to it, and no counts are stored.
//
// Keys of a fixed width up to 8 bytes are words; all others are front-coded.
// A value is cut into fields, and a leaf has a column for each field.
package packfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

// Magic starts and ends every packed file.
const Magic = "\x89bbtpak\n"

// Version is the format that this package writes and reads.
const Version = 1

// LeafEntries is how many entries each leaf has, but the last.
const LeafEntries = fanOut

const (
	slotBits  = 6
	fanOut    = 1 << slotBits
	maxHeight = (64 + slotBits - 1) / slotBits

	preambleSize = len(Magic) + 4
	checksumSize = 4
	tailSize     = 48

	// overread is how far a load may run past the end of a block. The footer
	// is at least this long.
	overread = 2 * fanOut
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Sniff reports whether a file that starts with these bytes is a packed file.
func Sniff(start []byte) bool { return bytes.HasPrefix(start, []byte(Magic)) }

// Variable is the width of encodings that differ in length.
const Variable = -1

// Types says what a file's entries are.
type Types struct {
	KeyCodec, ValueCodec string // the codecs' names
	KeyWidth, ValueWidth int    // the length of every encoding, or Variable
}

func (t Types) hasWordKeys() bool { return t.KeyWidth >= 0 && t.KeyWidth <= 8 }

func (t Types) validWidths() bool {
	return t.KeyWidth >= Variable && t.KeyWidth <= entry.MaxKey &&
		t.ValueWidth >= Variable && t.ValueWidth <= entry.MaxValue
}

func fitsWidth(size, width int) bool { return width == Variable || size == width }

// A footer is all that a reader needs to start at the root, which lies just
// before it.
type footer struct {
	types    Types
	fields   []field
	firstKey []byte
	entries  int
	rootSize int
}

// A tail is the part of the footer that has a fixed size, and comes last.
type tail struct {
	Entries              uint64
	RootSize             uint32
	KeyWidth, ValueWidth int32
	Parts                [4]uint32 // the sizes of the codecs' names, the first key and the fields
	Checksum             uint32
	Magic                [len(Magic)]byte
}

const afterFooterChecksum = checksumSize + len(Magic)

// appendTo adds the footer up to its checksum.
func (f *footer) appendTo(dst []byte) []byte {
	t := tail{
		Entries:    uint64(f.entries),
		RootSize:   uint32(f.rootSize),
		KeyWidth:   int32(f.types.KeyWidth),
		ValueWidth: int32(f.types.ValueWidth),
	}
	start := len(dst)
	for i, part := range [][]byte{[]byte(f.types.KeyCodec), []byte(f.types.ValueCodec), f.firstKey, appendFields(nil, f.fields)} {
		t.Parts[i] = uint32(len(part))
		dst = append(dst, part...)
	}
	dst = append(dst, make([]byte, max(0, overread-tailSize-(len(dst)-start)))...)
	dst, _ = binary.Append(dst, le, t) // cannot fail: t has a fixed size
	return dst[:len(dst)-afterFooterChecksum]
}

// readFooter verifies both ends of a file, and returns the footer and where it
// starts. The footer shares no memory with data.
func readFooter(data []byte, fetch func(start, end int) error) (f footer, start int, err error) {
	if err := cmp.Or(fetch(0, min(len(data), preambleSize)), fetch(max(len(data)-tailSize, 0), len(data))); err != nil {
		return f, 0, err
	}
	if !Sniff(data) {
		return f, 0, corrupt("not a packed file")
	}
	if len(data) < preambleSize+overread {
		return f, 0, corrupt("the file is cut short at byte %d", len(data))
	}
	if v := le.Uint32(data[len(Magic):]); v != Version {
		return f, 0, fmt.Errorf("%w: the packed file has version %d, and this program reads version %d", fault.ErrVersion, v, Version)
	}
	var t tail
	_, _ = binary.Decode(data[len(data)-tailSize:], le, &t) // cannot fail: the bytes are there
	if string(t.Magic[:]) != Magic {
		return f, 0, corrupt("no footer ends at byte %d: the file is cut short, or its writer was not closed", len(data))
	}
	size := uint64(tailSize)
	for _, part := range t.Parts {
		size += uint64(part)
	}
	if size = max(size, overread); size > uint64(len(data)-preambleSize) {
		return f, 0, corrupt("footer: it claims %d bytes of a file of %d", size, len(data))
	}
	start = len(data) - int(size)
	if err := fetch(start-checksumSize, len(data)); err != nil {
		return f, 0, err
	}
	if !checksumHolds(data, start, len(data)-len(Magic)) {
		return f, 0, corrupt("footer at byte %d: wrong checksum", start)
	}

	var parts [len(t.Parts)][]byte
	rest := data[start:]
	for i, size := range t.Parts {
		parts[i], rest = rest[:size], rest[size:]
	}
	f.types = Types{string(parts[0]), string(parts[1]), int(t.KeyWidth), int(t.ValueWidth)}
	f.firstKey = bytes.Clone(parts[2])
	f.entries, f.rootSize = int(t.Entries), int(t.RootSize)
	var fieldsOK bool
	f.fields, fieldsOK = readFields(parts[3])

	room := uint64(start - preambleSize)
	switch {
	case !f.types.validWidths() || !fieldsOK:
		err = corrupt("footer at byte %d: impossible types", start)
	case uint64(t.RootSize) > room || t.Entries/fanOut > room/minBlockSize || t.Entries > math.MaxInt || (t.Entries == 0) != (room == 0):
		err = corrupt("footer at byte %d: %d entries and a root of %d bytes do not fit the file", start, t.Entries, t.RootSize)
	case len(f.firstKey) > entry.MaxKey || f.entries > 0 && !fitsWidth(len(f.firstKey), f.types.KeyWidth):
		err = corrupt("footer at byte %d: the first key has %d bytes", start, len(f.firstKey))
	}
	return f, start, err
}

// checksumHolds reports whether data[start:end] ends with its checksum. Each
// checksum goes on from the one before it, so blocks cannot change places, and
// the start of one file cannot pass with the end of another.
func checksumHolds(data []byte, start, end int) bool {
	previous, end := le.Uint32(data[start-checksumSize:]), end-checksumSize
	return crc32.Update(previous, castagnoli, data[start:end]) == le.Uint32(data[end:])
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", fault.ErrCorrupt, fmt.Sprintf(format, args...))
}

// heightFor returns the number of levels that hold so many entries.
func heightFor(entries int) int {
	if entries == 0 {
		return 0
	}
	return max(1, (bits.Len(uint(entries-1))+slotBits-1)/slotBits)
}

// slotsAt returns the number of slots in all blocks of a level, which is also
// the number of blocks in the level below.
func slotsAt(level, entries int) int { return (entries-1)>>(level*slotBits) + 1 }
