package store

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/page"
)

// This file has the commit protocol. Its callers hold s.saving.

// commit makes the listed maps, which must not change meanwhile, the file's
// content. next says which log continues them, and from where. If it fails
// without failing the log, the last commit still stands.
func (s *Store) commit(listings []Listing, next Commit) (err error) {
	if next.Catalog, err = s.writeCatalog(listings); err != nil {
		return err
	}
	total, err := s.save(listings, next.Catalog)
	if err == nil {
		next.Sum, next.Slots, next.Generation = total.sum, total.end(), s.image.Generation()
		next.Sequence = s.committed.Sequence + 1
		err = s.writeMirrors(next, 0, mirrorSpacing)
	}
	if err != nil {
		freeChain(s.image, next.Catalog)
		return err
	}
	freeChain(s.image, s.committed.Catalog)
	s.committed = next
	return nil
}

var errCommit = errors.New("bbtree: committing a checkpoint")

// writeMirrors syncs what was written before, and then writes and syncs one
// copy of a commit record at a time. A failure leaves it unknown which record
// the disk has, so no slot is safe to reuse and the store takes no more writes.
func (s *Store) writeMirrors(c Commit, offsets ...int64) error {
	s.wrote = true
	err := s.file.Sync()
	for _, offset := range offsets {
		if err == nil {
			err = s.writeMirror(c, offset)
		}
	}
	return s.failCommit(err)
}

func (s *Store) writeMirror(c Commit, offset int64) error {
	if err := s.file.Write(c.encode(), offset); err != nil {
		return err
	}
	err := s.file.Sync()
	if err != nil {
		// The next Open must not trust a record that only the cache has.
		_ = s.file.Write(make([]byte, commitSize), offset)
	}
	return err
}

// begin comes before slots are written. It gives a new file its header, and
// makes the file's name durable, as creating the log otherwise does.
func (s *Store) begin() error {
	if s.wrote {
		return nil
	}
	if err := s.failCommit(disk.SyncName(s.file.Name())); err != nil || s.committed.Sequence > 0 {
		return err
	}
	s.committed.Sequence++
	return s.writeMirrors(s.committed, 0, mirrorSpacing)
}

func (s *Store) failCommit(err error) error {
	if err != nil {
		err = fmt.Errorf("%w: %w", errCommit, err)
		s.failure = err
		_ = s.log.Fail(err)
	}
	return err
}

// A slotSink takes slots that no tree counts, past the limit.
type slotSink struct {
	image *arena.Image
	owner uint32
}

func (k slotSink) Take() (arena.Slot, *page.Node, error) {
	slot, floor, err := k.image.Alloc(true)
	if err != nil {
		return 0, nil, err
	}
	n := page.At(k.image.Table(), slot)
	n.Claim(floor, k.image.Generation(), k.owner)
	return slot, n, nil
}

func (slotSink) Done(arena.Slot, *page.Node) error { return nil }

func (s *Store) writeCatalog(listings []Listing) (page.Ref, error) {
	if len(listings) == 0 {
		return page.Ref{}, nil
	}
	ref, err := page.WriteChain(slotSink{image: s.image}, encodeCatalog(listings))
	if err != nil {
		freeChain(s.image, ref)
	}
	return ref, err
}

// freeChain frees a chain that no tree counts, and returns how many slots it had.
func freeChain(image *arena.Image, ref page.Ref) (slots int) {
	for slot := ref.Head; slot != 0; slots++ {
		next := page.At(image.Table(), slot).Next()
		image.Free(slot)
		slot = next
	}
	return slots
}

func (s *Store) node(slot arena.Slot) *page.Node { return page.At(s.image.Table(), slot) }
