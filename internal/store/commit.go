package store

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// This file has the commit protocol. Its callers hold s.saving.

// commit makes the listed maps, whose slots are pinned, the file's content. next
// says which log continues them, and from where. s.committed shows whether a commit
// that failed has taken effect.
func (s *Store) commit(listings []Listing, next Commit) (err error) {
	if s.catalog, err = s.writeCatalog(listings); err != nil {
		return err
	}
	total, err := s.save(listings, s.catalog)
	if err != nil {
		return err
	}
	next.Catalog, next.Sum, next.Slots, next.Generation = s.catalog, total.sum, total.end(), s.image.Generation()
	return s.writeCommit(next)
}

// noMirror is Store.staleMirror while both are current.
const noMirror = -1

// writeCommit syncs what was written before, and then writes and syncs one copy of
// the next commit record at a time. The record counts once the first is written.
func (s *Store) writeCommit(next Commit) error {
	if err := s.repairMirror(); err != nil {
		return err
	}
	next.Version, next.Sequence = FormatVersion, s.committed.Sequence+1
	s.wrote = true
	if err := s.failCommit(s.file.Sync()); err != nil {
		return err
	}
	if err := s.writeMirror(next, 0); err != nil {
		return err
	}
	s.committed, s.staleMirror = next, mirrorSpacing
	return s.repairMirror()
}

// repairMirror brings a stale mirror up to date. Until it has, nothing that the
// stale one names may be written over.
func (s *Store) repairMirror() error {
	if s.staleMirror == noMirror {
		return nil
	}
	if err := s.writeMirror(s.committed, s.staleMirror); err != nil {
		return err
	}
	s.staleMirror = noMirror
	return nil
}

func (s *Store) writeMirror(c Commit, offset int64) error {
	// A write within one page that is refused for want of space has changed nothing.
	if err := s.file.Write(c.encode(), offset); errors.Is(err, fault.ErrFull) {
		return fmt.Errorf("%w: %w", errCommit, err)
	} else if err != nil {
		return s.failCommit(err)
	}
	err := s.file.Sync()
	if err != nil {
		// The next Open must not trust a record that only the cache has.
		_ = s.file.Write(make([]byte, commitSize), offset)
	}
	return s.failCommit(err)
}

var errCommit = errors.New("bbtree: committing a checkpoint")

// failCommit is for a failure that leaves it unknown what the disk has. No slot is
// safe to reuse then, so the store takes no more writes.
func (s *Store) failCommit(err error) error {
	if err != nil {
		err = fmt.Errorf("%w: %w", errCommit, err)
		s.failure = err
		_ = s.log.Fail(err)
	}
	return err
}

// A catalogSink takes the slots that are kept back for the catalog.
type catalogSink struct{ image *arena.Image }

func (k catalogSink) Take() (arena.Slot, *page.Node, error) {
	slot, floor, err := k.image.AllocCatalog()
	if err != nil {
		return 0, nil, err
	}
	n := page.At(k.image.Table(), slot)
	n.Claim(floor, k.image.Generation(), 0)
	return slot, n, nil
}

func (catalogSink) Done(arena.Slot, *page.Node) error { return nil }

// writeCatalog returns what it took even if it fails.
func (s *Store) writeCatalog(listings []Listing) (page.Ref, error) {
	if len(listings) == 0 {
		return page.Ref{}, nil
	}
	return page.WriteChain(catalogSink{s.image}, encodeCatalog(listings))
}

// freeChain frees a chain that no tree counts, and returns how many slots it had.
func freeChain(image *arena.Image, ref page.Ref) (slots int) {
	for slot := ref.Head; slot != 0; slots++ {
		n := page.At(image.Table(), slot)
		next := n.Next()
		n.MarkObsolete()
		image.Free(slot)
		slot = next
	}
	return slots
}

func (s *Store) node(slot arena.Slot) *page.Node { return page.At(s.image.Table(), slot) }
