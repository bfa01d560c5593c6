package store

import (
	"errors"
	"os"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Close closes the maps and their snapshots, and leaves everything in one
// compact file. If it fails, the log stays, and the next Open recovers. Later
// calls return the same.
func (s *Store) Close() error {
	s.admin.Lock()
	defer s.admin.Unlock()
	if !s.closed {
		s.closeErr = s.close()
	}
	return s.closeErr
}

func (s *Store) close() error {
	// With the log shut, no write succeeds and no checkpoint starts.
	err := s.log.Shut()
	s.stopWorkers()
	listings := s.shutMaps()
	closeErr := s.log.Close()
	if s.options.ReadOnly && errors.Is(err, fault.ErrReadOnly) {
		return errors.Join(s.release(), CloseFile(s.file))
	}
	if err == nil {
		err = s.finish(listings)
	}
	closeErr = errors.Join(closeErr, s.release())
	// The mappings are gone, so no late reader faults past the new end.
	if err == nil && s.wrote {
		err = s.file.Truncate(s.committed.Size())
	}
	return errors.Join(err, closeErr, CloseFile(s.file))
}

// shutMaps closes every tree and snapshot, and returns the maps' last content.
func (s *Store) shutMaps() (listings []Listing) {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	pause(s.maps)
	for _, m := range s.maps {
		listings = append(listings, m.listing(m.Tree.ShutPaused()))
	}
	resume(s.maps)
	return listings
}

// finish commits the last checkpoint, removes the log and compacts.
func (s *Store) finish(listings []Listing) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if s.failure != nil {
		return s.failure
	}
	// Even in a clean file, a write that the log refused may have copied nodes. Until
	// the copies are committed, compaction must not be given the originals' slots.
	if !s.committed.Clean() || s.wrote && s.image.Unsaved() > 0 {
		if err := s.commit(listings, Commit{LastMap: s.lastMap}); err != nil {
			return err
		}
	}
	if err := s.removeLog(); err != nil || !s.wrote {
		return err
	}
	s.closeSnapshots()
	for _, m := range s.dropped {
		m.Tree.Dispose(m.remains)
	}
	return s.compact(listings)
}

// removeLog removes the log of a clean file, unless another file has taken the
// store's path, and with it the log's.
func (s *Store) removeLog() error {
	own, err := s.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(s.file.Name()); err == nil && !os.SameFile(own, named) {
		return nil
	}
	if err := wal.Remove(LogPath(s.file.Name())); !errors.Is(err, wal.ErrForeign) {
		return err
	}
	return nil
}

func (s *Store) closeSnapshots() {
	for _, m := range slices.Concat(s.maps, s.dropped) {
		m.Tree.CloseSnapshots()
	}
}

// release gives back the memory. Late readers find zeros, and then that their
// tree is closed.
func (s *Store) release() error {
	if s.image == nil {
		return nil
	}
	s.closeSnapshots()
	return errors.Join(s.ledger.close(), s.image.Close())
}
