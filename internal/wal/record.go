package wal

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/fault"
)

// A MapID names a map of a store. No id is used twice.
type MapID = uint32

// A Kind says what a record does.
type Kind uint8

// The kinds of record, and what their keys and values hold.
const (
	Put         Kind = iota + 1 // an entry
	Delete                      // a key
	DeleteRange                 // the first key and the last, both included
	Clear                       // nothing
	Create                      // the map's name and its description
	Drop                        // nothing
	Batch                       // no key; Put and Delete records, from AppendToBatch

	piece // the previous piece's position, and part of a staged value
	skip  // nothing: the rest of the block is unused

	// staged marks a record that holds, in place of its value, the position
	// of the value's last piece.
	staged Kind = 0x80
)

var kindNames = [...]string{Put: "put", Delete: "delete", DeleteRange: "delete-range", Clear: "clear", Create: "create", Drop: "drop", Batch: "batch"}

// String names the kind.
func (k Kind) String() string {
	if k < Put || k > Batch {
		return fmt.Sprintf("kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// A Record is one atomic change to a store.
type Record struct {
	Kind       Kind
	Map        MapID
	Key, Value []byte
}

const (
	checksumSize = 4
	positionSize = 8
	shortHead    = checksumSize + 4 // what comes before the key, if each uvarint is one byte
	skipSize     = shortHead
	maxHead      = 1 + 3*binary.MaxVarintLen32
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// seed makes a checksum cover its position and its log, so that a record is valid
// nowhere else.
func seed(id ID, at Position) uint32 {
	const odd = 0x9e3779b97f4a7c15
	return uint32((uint64(id) + uint64(at)) * odd >> 32)
}

func checksum(id ID, at Position, body []byte) uint32 {
	return crc32.Update(seed(id, at), castagnoli, body)
}

func uvarintSize(x uint64) int { return (bits.Len64(x|1) + 6) / 7 }

// size returns the bytes that appendTo adds.
func (r *Record) size() int {
	return 1 + uvarintSize(uint64(r.Map)) + uvarintSize(uint64(len(r.Key))) + uvarintSize(uint64(len(r.Value))) + len(r.Key) + len(r.Value)
}

func (r *Record) appendTo(dst []byte) []byte {
	return append(append(r.appendHead(dst), r.Key...), r.Value...)
}

func (r *Record) appendHead(dst []byte) []byte {
	dst = append(dst, byte(r.Kind))
	dst = binary.AppendUvarint(dst, uint64(r.Map))
	dst = binary.AppendUvarint(dst, uint64(len(r.Key)))
	return binary.AppendUvarint(dst, uint64(len(r.Value)))
}

// parseRecord undoes appendTo. The size is 0 if src starts with no record.
func parseRecord(src []byte) (r Record, size int) {
	if len(src) == 0 || src[0] == 0 {
		return Record{}, 0
	}
	rest := src[1:]
	var fields [3]uint64
	for i := range fields {
		x, n := binary.Uvarint(rest)
		if n <= 0 || x > math.MaxUint32 {
			return Record{}, 0
		}
		fields[i], rest = x, rest[n:]
	}
	keyEnd, end := fields[1], fields[1]+fields[2]
	if end > uint64(len(rest)) {
		return Record{}, 0
	}
	r = Record{Kind: Kind(src[0]), Map: MapID(fields[0]), Key: rest[:keyEnd:keyEnd], Value: rest[keyEnd:end:end]}
	return r, len(src) - len(rest) + int(end)
}

// AppendToBatch adds a Put or Delete record to the value of a Batch record.
func AppendToBatch(batch []byte, r Record) []byte { return r.appendTo(batch) }

// BatchRecords yields the records in the value of a Batch record, and then an
// error if the value is malformed.
func BatchRecords(batch []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for rest := batch; len(rest) > 0; {
			r, size := parseRecord(rest)
			if r.Kind != Put && r.Kind != Delete {
				yield(Record{}, fmt.Errorf("%w: no put or delete at byte %d of a batch", fault.ErrCorrupt, len(batch)-len(rest)))
				return
			}
			if !yield(r, nil) {
				return
			}
			rest = rest[size:]
		}
	}
}
