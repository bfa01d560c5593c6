package wal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/offheap-go/bbtree/internal/disk"
)

const (
	magic = "bbtree\x00L"

	headerSize      = 32
	blockHeaderSize = 12

	defaultBlockSize = 256 << 10 // which holds the longest record, one with two keys
	maxBlockSize     = 16 << 20
)

// A Layout says where in a file the parts of a log are.
type Layout struct {
	// The header is kept twice, in separate disk blocks, and the copies are
	// written in turn so that a power cut can tear only one.
	headers [2]int64
	origin  int64 // each block lies a multiple of its size past this
}

var (
	// InFile is the layout of a log within its store's file.
	InFile = Layout{headers: [2]int64{2048, 6144}}
	// Version1 is that of a log in a file of its own, as format 1 has it.
	Version1 = Layout{headers: [2]int64{0, 4096}, origin: 64 << 10}
)

// A Header describes a log.
type Header struct {
	ID        ID
	Synced    Position // every record before this was on disk when the header was written
	BlockSize uint32
}

var le = binary.LittleEndian

func (h Header) encode() []byte {
	b := append(make([]byte, 0, headerSize), magic...)
	b = le.AppendUint64(b, uint64(h.ID))
	b = le.AppendUint64(b, uint64(h.Synced))
	b = le.AppendUint32(b, h.BlockSize)
	return le.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

func decodeHeader(b []byte) (h Header, ok bool) {
	h = Header{ID: ID(le.Uint64(b[8:])), Synced: Position(le.Uint64(b[16:])), BlockSize: le.Uint32(b[24:])}
	sane := h.BlockSize > 0 && h.BlockSize <= maxBlockSize && h.BlockSize%disk.ViewAlignment == 0
	return h, sane && string(h.encode()) == string(b)
}

// decodeBlockHeader reads the start of a block: a checksum and the block's position,
// which says where in the stream its records belong.
func decodeBlockHeader(b []byte, id ID) (start Position, ok bool) {
	start = Position(le.Uint64(b[checksumSize:]))
	return start, le.Uint32(b) == checksum(id, start, b[checksumSize:blockHeaderSize])
}
