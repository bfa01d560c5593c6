package wal

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// A block is one stretch of the stream, at its place in the file.
type block struct {
	start Position
	place int
	view  disk.View
}

func (b *block) mapped() bool { return b.view.Bytes != nil }

func (b *block) unmap() error {
	if !b.mapped() {
		return nil
	}
	view := b.view
	b.view = disk.View{}
	return view.Close()
}

// advance finds room for a record that would pass the mark. Early in a block it
// has the next made ready on another processor, so that writers seldom wait.
func (l *Log) advance(size int) error {
	if l.err != nil {
		return l.err
	}
	capacity := int(l.config.BlockSize) - skipSize
	if blockHeaderSize+size > capacity {
		return fmt.Errorf("%w: a log record of %d bytes", fault.ErrTooLarge, size)
	}
	if l.current.mapped() && l.used+size <= capacity {
		l.mark = capacity
		go func() { _ = l.makeRoom() }() // a writer that finds no spare tries again, and gets the error
		return nil
	}
	if !l.spare.mapped() {
		l.alert.Store(true)
		return ErrRetry
	}
	if l.current.mapped() {
		l.write(&Record{Kind: skip})
	}
	l.finished, l.current, l.spare = l.current, l.spare, block{}
	l.used, l.mark = blockHeaderSize, capacity/16
	return nil
}

// makeRoom sees to it that there is a spare block.
func (l *Log) makeRoom() error {
	l.room.Lock()
	defer l.room.Unlock()

	l.mu.Lock()
	err, ready, created := l.err, l.spare.mapped(), l.file != nil
	l.alert.Store(err != nil) // other writers carry on in the current block
	l.mu.Unlock()
	if err != nil || ready {
		return err
	}
	if created {
		err = l.config.Owner.LogGrowing()
	} else {
		err = l.create()
	}
	if err == nil {
		err = l.prepareSpare()
	}
	// On a full disk, a checkpoint into free slots may still release blocks.
	if created && errors.Is(err, fault.ErrFull) {
		l.Reclaim()
		err = l.prepareSpare()
	}
	return err
}

// create makes the file, durably, and has the owner commit to it.
func (l *Log) create() error {
	// A log left by an earlier history is replaced, never written through.
	if err := Remove(l.config.Path); err != nil {
		return err
	}
	file, err := disk.Open(l.config.Path, os.O_RDWR|os.O_CREATE|os.O_EXCL, l.config.Mode)
	if err != nil {
		return err
	}
	headers := make([]byte, headerCopies*headerSpacing)
	for i := range headerCopies {
		copy(headers[i*headerSpacing:], l.header(0))
	}
	err = file.Write(headers, 0)
	if err == nil {
		if err = errors.Join(file.Sync(), disk.SyncName(l.config.Path)); err != nil {
			err = l.Fail(err)
		}
	}
	if err == nil {
		err = l.config.Owner.LogCreated(l.id)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.file = file
	return nil
}

func (l *Log) header(synced Position) []byte {
	return Header{ID: l.id, Synced: synced, BlockSize: l.config.BlockSize}.encode()
}

// prepareSpare writes and maps the block that follows the current one.
func (l *Log) prepareSpare() error {
	if err := l.unmapFinished(); err != nil {
		return l.Fail(err)
	}
	l.mu.Lock()
	var next block
	if l.current.mapped() {
		next.start = l.current.start + Position(l.config.BlockSize)
	}
	shrunk := l.dropSurplus()
	if len(l.free) > 0 {
		next.place = l.free[0]
	} else {
		next.place = l.places
	}
	l.mu.Unlock()

	if shrunk {
		// Windows refuses while a view is open; the places are then reused later.
		_ = l.file.Truncate(blockOffset(l.places, l.config.BlockSize))
	}
	if err := l.format(&next); err != nil {
		return err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.places = max(l.places, next.place+1)
	l.free = slices.DeleteFunc(l.free, func(place int) bool { return place == next.place })
	l.kept = append(l.kept, block{start: next.start, place: next.place})
	l.spare = next
	return nil
}

// dropSurplus gives up the free places at the end of the file, if one large
// write has left far more than the stream goes through between checkpoints.
func (l *Log) dropSurplus() (shrunk bool) {
	const slack = 16
	for len(l.free) > 2*l.turnover+slack && l.free[len(l.free)-1] == l.places-1 {
		l.free = l.free[:len(l.free)-1]
		l.places--
		shrunk = true
	}
	return shrunk
}

// zeros is written in place of a block's old bytes. It is no longer than this
// because the kernel may cache, and then sync, as much as one write as a unit.
var zeros [disk.ViewAlignment]byte

// format writes a block out in full and maps it. Writing takes the disk space
// while a refusal is still an ordinary error, and spares the kernel from
// reading the old bytes back.
func (l *Log) format(b *block) (err error) {
	offset, size := blockOffset(b.place, l.config.BlockSize), int(l.config.BlockSize)
	for done := 0; done < size; done += len(zeros) {
		if err := l.file.Write(zeros[:], offset+int64(done)); err != nil {
			return err
		}
	}
	if b.view, err = l.file.View(offset, size); err != nil {
		return err
	}
	b.view.Prefault()
	// The header comes last, so that a failure leaves no two places with one position.
	if err := l.stamp(b); err != nil {
		return errors.Join(fmt.Errorf("%w: writing %s: %w", fault.ErrFull, l.config.Path, err), b.unmap())
	}
	return nil
}

// stamp stores a block's header through its view: not every system shows a view
// what is written to the file after it was mapped.
func (l *Log) stamp(b *block) (err error) {
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	encodeBlockHeader(b.view.Bytes, l.id, b.start)
	return nil
}

func (l *Log) unmapFinished() error {
	l.views.Lock()
	defer l.views.Unlock()
	l.mu.Lock()
	finished := l.finished
	l.finished = block{}
	l.mu.Unlock()
	return finished.unmap()
}

// A Cut divides the stream for a checkpoint.
type Cut struct {
	At   Position // the checkpoint holds the effect of every record before this
	keep Position // later records may refer to pieces as far back as this
}

// Cut returns the end of the stream. For a checkpoint, every gate must be closed.
func (l *Log) Cut() Cut {
	l.mu.Lock()
	defer l.mu.Unlock()
	cut := Cut{At: l.end(), keep: l.end()}
	for _, t := range l.staging {
		cut.keep = min(cut.keep, t.first)
	}
	return cut
}

// Release reuses the blocks before a cut, whose checkpoint must be durable.
func (l *Log) Release(cut Cut) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.covered, l.turnover = cut.At, 0
	for len(l.kept) > 0 && l.kept[0].start+Position(l.config.BlockSize) <= cut.keep {
		l.free = append(l.free, l.kept[0].place)
		l.kept = l.kept[1:]
		l.turnover++
	}
	slices.Sort(l.free)
}

// Backlog returns how many bytes of the stream no checkpoint covers.
func (l *Log) Backlog() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return int64(l.end() - l.covered)
}
