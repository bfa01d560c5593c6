package wal

import (
	"fmt"
	"runtime/debug"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// A place says where in the file a block of the stream lies.
type place struct {
	start  Position
	offset int64
}

// A block is a place that records are being copied to.
//
// A store into a mapped file can wait for the disk, and a collection then waits
// for it, with every goroutine stopped. A log that syncs each write makes system
// calls anyway, so its blocks are buffers, which a sync writes out.
type block struct {
	place
	bytes  []byte
	view   disk.View
	buffer osmem.Region
	end    int // of the records, once the block is finished
}

func (b *block) mapped() bool { return b.bytes != nil }

func (b *block) buffered() bool { return b.buffer.Bytes != nil }

func (b *block) unmap() (err error) {
	if b.buffered() {
		err = b.buffer.Unmap()
	} else if b.mapped() {
		err = b.view.Close()
	}
	*b = block{place: b.place}
	return err
}

// format writes zeros over a place, maps it and gives it its header. The zeros
// spare the kernel from reading the old bytes back.
func (l *Log) format(at place) (b block, err error) {
	b.place = at
	if err := l.config.File.Zero(at.offset, at.offset+l.BlockSize()); err != nil {
		return b, err
	}
	if l.config.SyncAlways {
		if b.buffer, err = osmem.Map(int(l.BlockSize())); err != nil {
			return b, fmt.Errorf("%w: %w", fault.ErrFull, err)
		}
		b.bytes = b.buffer.Bytes
	} else {
		if b.view, err = l.config.File.View(at.offset, int(l.BlockSize())); err != nil {
			return b, err
		}
		b.bytes = b.view.Bytes
		if at.start >= Position(MinBlocks*l.BlockSize()) { // a small store stays small
			b.view.Prefault()
		}
	}
	// The header comes last, so that a failure leaves no two places with one position.
	var header [blockHeaderSize - checksumSize]byte
	le.PutUint64(header[:], uint64(at.start))
	if _, err := l.writeSummed(&b, 0, header[:]); err != nil {
		_ = b.unmap()
		return b, err
	}
	return b, nil
}

// writeSummed puts the parts at an offset of a block, after their checksum, and
// returns where they end. If it fails, what it leaves is not valid.
func (l *Log) writeSummed(b *block, at int, parts ...[]byte) (end int, err error) {
	if end, err = l.copySummed(b, at, parts); err == nil {
		return end, nil
	}
	// A copy-on-write file system may have no room, even for bytes that it holds.
	// A system call says why, where the fault did not, or finds that room has been made.
	var body []byte
	for _, part := range parts {
		body = append(body, part...)
	}
	offset := b.offset + int64(at)
	if err := l.config.File.Write(body, offset+checksumSize); err != nil {
		return 0, err
	}
	return at + checksumSize + len(body), l.config.File.Write(le.AppendUint32(nil, checksum(l.id, b.start+Position(at), body)), offset)
}

func (l *Log) copySummed(b *block, at int, parts [][]byte) (end int, err error) {
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	end = at + checksumSize
	for _, part := range parts {
		end = b.copyIn(end, part)
	}
	var sum [checksumSize]byte
	le.PutUint32(sum[:], checksum(l.id, b.start+Position(at), b.bytes[at+checksumSize:end]))
	b.copyIn(at, sum[:])
	return end, nil
}

// smallestPage divides every system's page size.
const smallestPage = 4096

// copyIn copies a page at a time. On a full btrfs, a store that straddles two
// pages faults on each in turn for ever.
func (b *block) copyIn(at int, src []byte) (end int) {
	for len(src) > 0 {
		n := copy(b.bytes[at:pageEnd(at)], src)
		at, src = at+n, src[n:]
	}
	return at
}

func pageEnd(at int) int { return (at/smallestPage + 1) * smallestPage }
