package wal

import (
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
)

// This file moves the log from block to block, and borrows and returns their space.

// advance finds room for a record that would pass the mark. Partway through a
// block it has the next made ready on another processor, so that writers seldom wait.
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
		go func() { _ = l.prepareSpare() }() // a writer that finds no spare tries again, and gets the error
		return nil
	}
	return l.nextBlock()
}

func (l *Log) nextBlock() error {
	if !l.spare.mapped() {
		return errNoBlock
	}
	if l.current.mapped() {
		if err := l.write(&Record{Kind: skip}); err != nil {
			return err
		}
	}
	l.current.end = l.used
	l.finished, l.current, l.spare = l.current, l.spare, block{}
	l.used, l.mark = blockHeaderSize, int(l.config.BlockSize)/16
	if !l.finished.mapped() {
		l.mark = int(l.config.BlockSize) / 4 * 3 // many stores never need a second block
	}
	l.Alert()
	return nil
}

// Reserve borrows the blocks that the log always keeps.
func (l *Log) Reserve() error {
	l.room.Lock()
	defer l.room.Unlock()
	for l.blocks() < MinBlocks {
		if err := l.borrow(); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) blocks() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.kept) + len(l.free)
}

// borrow adds free blocks. The caller holds l.room.
func (l *Log) borrow() error {
	if err := l.Err(); err != nil {
		return err
	}
	offset, count, err := l.config.Owner.TakeBlocks(l.blocks() < MinBlocks)
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range int64(count) {
		l.free = append(l.free, offset+i*l.BlockSize())
	}
	slices.Sort(l.free)
	return err
}

// prepareSpare sees to it that the block after the current one is ready.
func (l *Log) prepareSpare() error {
	l.room.Lock()
	defer l.room.Unlock()
	l.mu.Lock()
	err, ready, hasFree := l.err, l.spare.mapped(), len(l.free) > 0
	var next place
	if l.current.mapped() {
		next.start = l.current.start + Position(l.config.BlockSize)
	}
	l.mu.Unlock()
	if err != nil || ready {
		return err
	}
	if err := l.unmapFinished(); err != nil {
		return err
	}
	if !hasFree {
		if err := l.borrow(); err != nil {
			return err
		}
	}
	next.offset = l.free[0] // which changes only under l.room
	spare, err := l.format(next)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spare, l.kept, l.free = spare, append(l.kept, next), l.free[1:]
	return nil
}

// unmapFinished also starts the block on its way to the disk, which keeps syncs short.
func (l *Log) unmapFinished() error {
	if l.config.SyncAlways {
		if _, err := l.flush(); err != nil {
			return err
		}
	}
	finished, err := l.dropFinished(func(block) bool { return true })
	if finished.mapped() {
		l.config.File.StartWriteBack(finished.offset, finished.offset+l.BlockSize())
	}
	return err
}

// dropFinished unmaps the finished block if it is chosen, and returns what it was.
func (l *Log) dropFinished(chosen func(block) bool) (finished block, err error) {
	l.views.Lock()
	defer l.views.Unlock()
	l.mu.Lock()
	if chosen(l.finished) {
		finished, l.finished = l.finished, block{}
	}
	l.mu.Unlock()
	dropped := finished
	if err := dropped.unmap(); err != nil {
		return finished, l.Fail(err)
	}
	return finished, nil
}

// A Cut divides the stream for a checkpoint.
type Cut struct {
	At   Position // the checkpoint holds the effect of every record before this
	Keep Position // later records may refer to pieces as far back as this
}

// Cut returns the end of the stream. For a checkpoint, every gate must be closed.
func (l *Log) Cut() Cut {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cut()
}

func (l *Log) cut() Cut {
	cut := Cut{At: l.end(), Keep: l.end()}
	for _, t := range l.staging {
		cut.Keep = min(cut.Keep, t.first)
	}
	return cut
}

func (l *Log) endsBy(p place, at Position) bool { return p.start+Position(l.config.BlockSize) <= at }

// Reclaimable reports whether a checkpoint now would free a block.
func (l *Log) Reclaimable() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.kept) > 0 && l.endsBy(l.kept[0], l.cut().Keep)
}

// Release frees the blocks before a cut, whose checkpoint must be durable.
func (l *Log) Release(cut Cut) {
	l.room.Lock()
	defer l.room.Unlock()
	// A flush must not write to a place that has gone back.
	_, _ = l.dropFinished(func(b block) bool { return l.endsBy(b.place, cut.Keep) }) // the log keeps any error
	l.mu.Lock()
	l.covered = cut.At
	for len(l.kept) > 0 && l.endsBy(l.kept[0], cut.Keep) {
		l.free = append(l.free, l.kept[0].offset)
		l.kept = l.kept[1:]
	}
	slices.Sort(l.free)
	l.mu.Unlock()
	l.returnSurplus()
}

// returnSurplus returns the free blocks that the log can do without, highest
// first. The caller holds l.room.
func (l *Log) returnSurplus() {
	l.mu.Lock()
	needed := min(max(MinBlocks-len(l.kept), 0), len(l.free))
	surplus := l.free[needed:]
	l.free = slices.Clip(l.free[:needed])
	l.mu.Unlock()
	for _, offset := range surplus {
		l.config.Owner.ReturnBlock(offset)
	}
}

// ReturnAll returns the blocks of a closed log that no commit record names.
func (l *Log) ReturnAll() {
	l.room.Lock()
	defer l.room.Unlock()
	l.mu.Lock()
	offsets := l.offsets()
	l.kept, l.free = nil, nil
	l.mu.Unlock()
	for _, offset := range offsets {
		l.config.Owner.ReturnBlock(offset)
	}
}

func (l *Log) offsets() []int64 {
	offsets := slices.Clone(l.free)
	for _, p := range l.kept {
		offsets = append(offsets, p.offset)
	}
	return offsets
}

// MoveBelow has the log leave the blocks that lie past an offset for the lowest
// that the owner has. The next checkpoint frees them.
func (l *Log) MoveBelow(offset int64) error {
	l.mu.Lock()
	stays := !slices.ContainsFunc(l.offsets(), func(at int64) bool { return at >= offset })
	l.mu.Unlock()
	if stays {
		return nil
	}
	if err := l.renewFree(); err != nil || !l.started.Load() {
		return err
	}
	for range MinBlocks { // the current block, and the spare
		if err := l.prepareSpare(); err != nil {
			return err
		}
		l.mu.Lock()
		err := l.err
		if err == nil && l.spare.mapped() { // else a writer has moved on already
			err = l.nextBlock()
		}
		l.mu.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// renewFree adds enough of the owner's lowest blocks to serve in place of all others.
func (l *Log) renewFree() error {
	l.room.Lock()
	defer l.room.Unlock()
	for had := l.blocks(); l.blocks() < had+MinBlocks; {
		if err := l.borrow(); err != nil {
			return err
		}
	}
	if !l.started.Load() {
		l.returnSurplus()
	}
	return nil
}

// Backlog returns how many bytes of the stream no checkpoint covers.
func (l *Log) Backlog() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return int64(l.end() - l.covered)
}
