package store

import (
	"errors"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/realtime"
	"github.com/offheap-go/bbtree/internal/wal"
)

// logOwner is a Store as its log sees it.
type logOwner Store

func (o *logOwner) Start(id wal.ID) error {
	s := (*Store)(o)
	s.saving.Lock()
	defer s.saving.Unlock()
	if err := s.log.Err(); err != nil {
		return err
	}
	if err := s.log.WriteHeaders(); err != nil {
		return err
	}
	next := s.committed
	next.Log, next.Position, next.Keep = id, 0, 0
	defer s.file.Uncache(0, arena.MaxRun) // Open read it whole, and each sync now writes a header
	return s.writeCommit(next)
}

func (o *logOwner) Admit(size int64) error { return (*Store)(o).admit(size) }

// runSize returns how much space the log should take at a time. Unless the store
// is small, that is whole zones, which leaves the others whole for huge pages.
func (s *Store) runSize() int64 {
	if max(s.image.Usage().Used, s.log.Backlog()) >= arena.MaxRun {
		return arena.MaxRun
	}
	return s.log.BlockSize()
}

func (o *logOwner) TakeBlocks(essential bool) (offset int64, count int, err error) {
	s := (*Store)(o)
	size, block := s.runSize(), s.log.BlockSize()
	if size > block {
		offset, err = s.image.TakeRun(size, false)
	}
	if size == block || err != nil {
		size = block
		offset, err = s.image.TakeRun(size, essential)
	}
	if err != nil {
		return 0, 0, err
	}
	s.file.Uncache(offset, offset+size)
	return offset, int(size / block), nil
}

func (o *logOwner) ReturnBlock(offset int64) {
	o.file.Uncache(offset, offset+o.log.BlockSize())
	o.image.ReturnRun(offset, o.log.BlockSize())
}

// Reclaim lets a write try again only if it would fit beside the data, and space
// that was held for the last checkpoint has been freed since it failed. So a
// store that is full of data refuses at once.
func (o *logOwner) Reclaim(cause error, history *wal.Refusals) bool {
	s := (*Store)(o)
	short, ok := errors.AsType[*arena.Shortage](cause)
	if !ok {
		return false
	}
	size := s.noteRefusal(short, history)
	fitsLog := short.Run && size <= s.log.BlockSize()/2 // in the blocks that it always has
	if !fitsLog && s.image.Usage().Used+s.spaceFor(size) > short.Capacity {
		return false
	}
	defer s.counters.stalled(time.Now())
	s.saving.Lock()
	defer s.saving.Unlock()
	staging := s.log.Staging()
	switch u := s.image.Usage(); {
	case s.log.Err() != nil:
		return true // to get that error
	case u.Releases != short.Releases:
	case s.log.Reclaimable() || u.Pending > 0 && !fitsLog:
		if s.checkpoint(&replacement{}) != nil {
			return false
		}
	case fitsLog && staging:
		realtime.Sleep(time.Millisecond) // that write ends soon, one way or the other
	case fitsLog || !short.Run:
		return false
	}
	if short.Run && !fitsLog && s.image.RunRoom(s.log.BlockSize()) < size { // the free slots are scattered
		return s.shrink() == nil
	}
	return true
}

// noteRefusal returns the size that a write must find room for. It doubles with
// each refusal, so a write that is larger than its value shows still ends. But a
// delete, or a short record, is sure to fit: if others took its room, it goes on.
func (s *Store) noteRefusal(short *arena.Shortage, history *wal.Refusals) (size int64) {
	const most = 1 << 50
	end := s.log.Cut().At
	overtaken := end != history.End && history.Size <= wal.MaxInline && (short.Run || short.Reserve)
	if history.Count > 0 && !overtaken {
		history.Size = min(max(2*history.Size, wal.MaxInline), most)
	}
	history.Count++
	history.End = end
	return history.Size
}

// spaceFor returns the least space, beside the data, in which a write of this size can be made.
func (s *Store) spaceFor(size int64) int64 {
	const pathCopies = 16 << 10
	return pathCopies + size + max(wal.MinBlocks*s.log.BlockSize(), size)
}
