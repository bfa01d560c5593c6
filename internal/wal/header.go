package wal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/offheap-go/bbtree/internal/disk"
)

const (
	magic = "bbtree\x00L"

	// The header is kept twice, in separate disk blocks, and the copies are
	// written in turn so that a power cut can tear only one.
	headerCopies  = 2
	headerSpacing = 4096
	headerSize    = 32
	firstBlock    = disk.ViewAlignment // where the blocks start in the file

	blockHeaderSize = 12

	defaultBlockSize = 1 << 20
	maxBlockSize     = 16 << 20
)

// A Header describes a log file.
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

// A block starts with a checksum and its own position, which says where in the
// stream its records belong.

func encodeBlockHeader(b []byte, id ID, start Position) {
	le.PutUint64(b[checksumSize:], uint64(start))
	le.PutUint32(b, checksum(id, start, b[checksumSize:blockHeaderSize]))
}

func decodeBlockHeader(b []byte, id ID) (start Position, ok bool) {
	start = Position(le.Uint64(b[checksumSize:]))
	return start, le.Uint32(b) == checksum(id, start, b[checksumSize:blockHeaderSize])
}

func blockOffset(place int, blockSize uint32) int64 {
	return firstBlock + int64(place)*int64(blockSize)
}
