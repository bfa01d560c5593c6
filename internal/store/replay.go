package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// A PastLog is the log of a file that was not closed, open for reading.
type PastLog struct {
	*wal.Reader
	own *disk.File // of a version 1 log
	cut wal.Cut
}

// Version1LogPath returns where a store of format version 1 has its log. The
// store's own path must have its symbolic links resolved.
func Version1LogPath(path string) string { return path + "-log" }

// OpenLog opens the log that a commit record names. Close the result.
func OpenLog(store *disk.File, commit Commit) (log PastLog, err error) {
	file, layout := store, wal.InFile
	log.cut = wal.Cut{At: commit.Position, Keep: commit.Keep}
	if !commit.hasLogInFile() {
		path := Version1LogPath(store.Name())
		if log.own, err = disk.Open(path, os.O_RDONLY, 0); errors.Is(err, fs.ErrNotExist) {
			return PastLog{}, fmt.Errorf("%w: the file was not closed, and its log %s is missing", fault.ErrCorrupt, path)
		} else if err != nil {
			return PastLog{}, err
		}
		file, layout = log.own, wal.Version1
	}
	size, err := file.Size()
	if err == nil {
		log.Reader, err = wal.NewReader(file, size, layout)
	}
	if err == nil && log.ID != commit.Log {
		err = fmt.Errorf("%w: the log continues another file, or another session of this one", fault.ErrCorrupt)
	}
	if err != nil {
		return PastLog{}, errors.Join(log.named(err), log.Close())
	}
	return log, nil
}

// Replay is that of the Reader, with errors that name the log's own file, if it has one.
func (l PastLog) Replay(from wal.Position, apply func(wal.Position, wal.Record) error) (end wal.Position, err error) {
	end, err = l.Reader.Replay(from, apply)
	return end, l.named(err)
}

// BlocksInStore returns the offsets of the log's blocks that lie in the store's file.
func (l PastLog) BlocksInStore() []int64 {
	if l.own != nil {
		return nil
	}
	return slices.Collect(l.Blocks(l.cut))
}

func (l PastLog) named(err error) error {
	if err == nil || l.own == nil {
		return err
	}
	return fmt.Errorf("%s: %w", l.own.Name(), err)
}

// Close closes the log's own file, if it has one.
func (l PastLog) Close() error {
	if l.own == nil {
		return nil
	}
	return l.own.Close()
}

// loans are the blocks of a replayed log. They stay as they are until a checkpoint covers them.
type loans struct {
	offsets []int64
	size    int64
}

// replay makes the changes that the log has and the checkpoint lacks.
func (s *Store) replay() (held loans, err error) {
	log, err := OpenLog(s.file, s.committed)
	if err != nil {
		return held, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if !s.options.ReadOnly && s.committed.hasLogInFile() {
		if held, err = s.claimBlocks(log); err != nil {
			return held, err
		}
	}
	queue := redoQueue{store: s}
	if _, err := log.Replay(s.committed.Position, queue.add); err != nil {
		return held, err
	}
	return held, log.named(queue.flush())
}

func (s *Store) claimBlocks(log PastLog) (loans, error) {
	if size := log.BlockSize; size > arena.MaxRun || size&(size-1) != 0 {
		return loans{}, fmt.Errorf("%w: the log's blocks cannot be of %d bytes", fault.ErrCorrupt, size)
	}
	held := loans{log.BlocksInStore(), int64(log.BlockSize)}
	for _, offset := range held.offsets {
		if claimed, err := s.image.ClaimRun(offset, held.size); err != nil {
			return held, err
		} else if !claimed {
			return held, fmt.Errorf("%w: the log's block at byte %d overlaps live slots", fault.ErrCorrupt, offset)
		}
	}
	// The log had blocks that it had not begun. The next log needs them, if the disk is full.
	size, err := s.file.Size()
	for offset := held.size; err == nil && len(held.offsets) < wal.MinBlocks && offset+held.size <= size; offset += held.size {
		var claimed bool
		if claimed, err = s.image.ClaimRun(offset, held.size); claimed {
			held.offsets = append(held.offsets, offset)
		}
	}
	return held, err
}

// endRecovery commits what was replayed, and leaves the file clean.
func (s *Store) endRecovery(held loans) error {
	crashed := s.committed
	if crashed.Clean() {
		return nil
	}
	if err := s.checkpoint(&replacement{clean: true}); err != nil {
		return err
	}
	for _, offset := range held.offsets {
		s.file.Uncache(offset, offset+held.size)
		s.image.ReturnRun(offset, held.size)
	}
	if !crashed.hasLogInFile() {
		_ = disk.Remove(Version1LogPath(s.file.Name())) // if it stays, it is never read again
	}
	return nil
}
