package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

const (
	// Magic starts every store file.
	Magic = "bbtree\x00S"
	// FormatVersion is the version of the format that this build writes. It also reads
	// version 1, whose log is a file of its own.
	FormatVersion = 2

	// HeaderSlots is how many slots the header takes. It holds the commit
	// record twice, in separate disk blocks.
	HeaderSlots   = 8
	headerSize    = HeaderSlots * page.Size
	mirrorSpacing = headerSize / 2
	commitSize    = 68
	keepSize      = 12 // what follows a commit record that names a log in the file
	headerUsed    = mirrorSpacing + commitSize

	maxGeneration = 1 << 62
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// A Commit is the record that makes a checkpoint the file's content.
type Commit struct {
	Version    uint32
	Sequence   uint64       // counts commits
	Generation uint64       // no slot was born later
	Log        wal.ID       // the log that continues the checkpoint; 0 if the file is clean
	Position   wal.Position // where in the log to start
	Keep       wal.Position // the log's blocks from this on are in use
	Slots      arena.Slot   // every live slot is below this
	Sum        uint32       // of every live slot's checksum
	Catalog    page.Ref     // the chain that lists the maps; zero if there are none
	LastMap    wal.MapID    // no map has had a higher id
}

// Clean reports whether the file is complete without a log.
func (c Commit) Clean() bool { return c.Log == 0 }

func (c Commit) hasLogInFile() bool { return !c.Clean() && c.Version > 1 }

// Size returns how long the file must be.
func (c Commit) Size() int64 {
	if c.Slots == 0 {
		return headerUsed
	}
	return int64(c.Slots) * page.Size
}

func (c Commit) encode() []byte {
	b := append(make([]byte, 0, commitSize), Magic...)
	b = le.AppendUint32(b, c.Version)
	b = le.AppendUint32(b, c.LastMap)
	b = le.AppendUint64(b, c.Sequence)
	b = le.AppendUint64(b, c.Generation)
	b = le.AppendUint64(b, uint64(c.Log))
	b = le.AppendUint64(b, uint64(c.Position))
	b = le.AppendUint32(b, uint32(c.Slots))
	b = le.AppendUint32(b, c.Sum)
	b = le.AppendUint32(b, uint32(c.Catalog.Head))
	b = le.AppendUint32(b, c.Catalog.Len)
	b = le.AppendUint32(b, crc32.Checksum(b, castagnoli))
	if !c.hasLogInFile() {
		return b
	}
	keep := le.AppendUint64(nil, uint64(c.Keep))
	return le.AppendUint32(append(b, keep...), keepChecksum(b, keep))
}

// keepChecksum goes on from the checksum of the record.
func keepChecksum(record, keep []byte) uint32 {
	return crc32.Update(le.Uint32(record[commitSize-4:]), castagnoli, keep)
}

// A Mirror is one copy of the commit record.
type Mirror struct {
	Offset int64
	Commit
	Err error // why it cannot be used

	marked bool // it starts with Magic
	intact bool // its checksum matches
}

func decodeMirror(b []byte, offset int64) Mirror {
	m := Mirror{Offset: offset}
	problem := func(kind error, format string, args ...any) Mirror {
		m.Err = fmt.Errorf("%w: the commit record at byte %d %s", kind, offset, fmt.Sprintf(format, args...))
		return m
	}
	if int64(len(b)) < offset+commitSize {
		m.marked = offset == 0 && bytes.HasPrefix(b, []byte(Magic))
		return problem(fault.ErrCorrupt, "is cut off")
	}
	b = b[offset:]
	m.marked = bytes.HasPrefix(b, []byte(Magic))
	m.intact = m.marked && le.Uint32(b[commitSize-4:]) == crc32.Checksum(b[:commitSize-4], castagnoli)
	if version := le.Uint32(b[8:]); m.marked && (version < 1 || version > FormatVersion) {
		return problem(fault.ErrVersion, "is of version %d, and this build knows versions up to %d", version, FormatVersion)
	}
	if !m.intact {
		return problem(fault.ErrCorrupt, "fails its checksum")
	}
	m.Commit = Commit{
		Version:    le.Uint32(b[8:]),
		LastMap:    le.Uint32(b[12:]),
		Sequence:   le.Uint64(b[16:]),
		Generation: le.Uint64(b[24:]),
		Log:        wal.ID(le.Uint64(b[32:])),
		Position:   wal.Position(le.Uint64(b[40:])),
		Slots:      arena.Slot(le.Uint32(b[48:])),
		Sum:        le.Uint32(b[52:]),
		Catalog:    page.Ref{Head: arena.Slot(le.Uint32(b[56:])), Len: le.Uint32(b[60:])},
	}
	if keep := b[commitSize:]; m.hasLogInFile() {
		if len(keep) < keepSize || le.Uint32(keep[8:]) != keepChecksum(b, keep[:8]) {
			return problem(fault.ErrCorrupt, "fails its checksum")
		}
		m.Keep = wal.Position(le.Uint64(keep))
	}
	if m.Keep > m.Position || m.Generation > maxGeneration || m.Sequence > maxGeneration || m.Position > maxGeneration {
		return problem(fault.ErrCorrupt, "has a counter out of range")
	}
	return m
}

// A Header is the start of a store file.
type Header struct {
	Mirrors [2]Mirror
	// Blank says that nothing was ever committed: the file is empty, or a power
	// cut left it with the length of its first write and none of the bytes.
	Blank bool
}

// ReadHeader reads a header, whatever its bytes. It fails only if r does. It reads no
// more than a clean file is sure to have.
func ReadHeader(r io.Reader) (Header, error) {
	b := make([]byte, headerUsed+keepSize)
	n, err := io.ReadFull(r, b[:headerUsed])
	if err == nil && decodeMirror(b, mirrorSpacing).hasLogInFile() {
		var more int
		more, err = io.ReadFull(r, b[n:])
		n += more
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return Header{}, err
	}
	b = b[:n]
	return Header{
		Mirrors: [2]Mirror{decodeMirror(b, 0), decodeMirror(b, mirrorSpacing)},
		Blank:   n == 0 || bytes.Equal(b, make([]byte, commitSize)),
	}, nil
}

// Commit returns the newest valid commit record.
func (h Header) Commit() (Commit, error) {
	a, b := h.Mirrors[0], h.Mirrors[1]
	newer := func(m, other Mirror) bool {
		return errors.Is(m.Err, fault.ErrVersion) && (m.intact || other.Err != nil)
	}
	switch {
	case h.Blank:
		return Commit{}, nil
	case newer(a, b):
		return Commit{}, a.Err
	case newer(b, a):
		return Commit{}, b.Err
	case a.Err == nil && (b.Err != nil || a.Sequence >= b.Sequence):
		return a.Commit, nil
	case b.Err == nil:
		return b.Commit, nil
	case !a.marked && !b.marked:
		return Commit{}, fmt.Errorf("%w: not a bbtree store: byte 0 lacks the signature", fault.ErrCorrupt)
	}
	return Commit{}, fmt.Errorf("%w, and its mirror is no better", a.Err)
}
