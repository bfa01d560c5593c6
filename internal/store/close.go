package store

import (
	"errors"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Close closes the maps and their snapshots, and leaves a compact file with no
// log in it. If it fails, the next Open recovers. Later calls return the same.
func (s *Store) Close() error {
	s.admin.Lock()
	defer s.admin.Unlock()
	if !s.closed {
		s.closeErr = s.close()
	}
	return s.closeErr
}

func (s *Store) close() error {
	// With the log shut, no write succeeds and no other checkpoint starts.
	err := s.log.Shut()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.pace.update(func() {})
	s.stopWorkers()
	closeErr := s.log.Close()
	if s.options.ReadOnly && errors.Is(err, fault.ErrReadOnly) {
		return errors.Join(s.release(), CloseFile(s.file))
	}
	if err == nil {
		err = s.finish()
	}
	size := s.closedSize()
	closeErr = errors.Join(closeErr, s.release())
	// The mappings are gone, so no late reader faults past the new end.
	if err == nil {
		err = s.file.Truncate(size)
	}
	return errors.Join(err, closeErr, CloseFile(s.file))
}

// closedSize returns the length to cut the file to. If its deletes could free much,
// it keeps the space that they need, in case the disk is full at the next Open.
func (s *Store) closedSize() int64 {
	const large = 32 << 20
	size := s.committed.Size()
	if size < large {
		return size
	}
	room := (wal.MinBlocks+1)*s.log.BlockSize() + s.image.RoomToDelete() // one more, for their alignment
	return max(size, min(size+room, s.image.Usage().Backed))
}

// finish commits the last checkpoint, and compacts. Readers go on meanwhile.
func (s *Store) finish() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if s.failure != nil || !s.wrote {
		return s.failure
	}
	if err := s.file.CheckLinked(); err != nil {
		return err
	}
	if err := s.checkpoint(&replacement{clean: true}); err != nil {
		return err
	}
	s.closeSnapshots()
	if s.image.Usage().Pending > 0 {
		if err := s.checkpoint(&replacement{}); err != nil {
			return err
		}
	}
	return s.compact()
}

func (s *Store) allMaps() []*Map {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(s.maps, s.dropped)
}

func (s *Store) closeSnapshots() {
	for _, m := range s.allMaps() {
		m.Tree.CloseSnapshots()
	}
}

// release closes the maps and gives back the memory. Late readers find zeros,
// and then that their tree is closed.
func (s *Store) release() error {
	if s.image == nil {
		return nil
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	for _, m := range s.Maps() {
		m.Tree.Abandon()
	}
	s.closeSnapshots()
	return errors.Join(s.ledger.close(), s.image.Close())
}
