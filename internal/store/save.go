package store

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// This file writes slots and commit records. Its callers hold s.saving.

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
			err = s.file.Write(c.encode(), offset)
		}
		if err == nil {
			err = s.file.Sync()
		}
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errCommit, err)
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

// save writes the slots of some maps and a catalog that the file lacks, and
// returns the digest of them all.
func (s *Store) save(listings []Listing, catalog page.Ref) (total digest, err error) {
	walk := func(visit func(slot, parent arena.Slot)) {
		w := unsavedWalk{s.image, visit}
		w.chain(catalog, 0)
		for _, l := range listings {
			if l.Root != 0 {
				w.node(l.Root, 0, l.Layout.Kind == page.Fixed, s.node(l.Root).Level)
			}
		}
	}
	var staged digest
	walk(func(slot, _ arena.Slot) {
		if !s.image.Saved(slot) {
			s.image.Stage(slot)
			staged.add(digest{highest: slot})
		}
	})
	if err = s.ledger.cover(staged.end()); err == nil {
		err = s.writeStaged()
	}
	if err == nil {
		walk(func(slot, parent arena.Slot) {
			if parent == 0 {
				total.add(*s.ledger.at(slot))
			} else {
				s.ledger.at(parent).add(*s.ledger.at(slot))
			}
		})
	}
	s.image.Settle(err == nil)
	return total, err
}

// An unsavedWalk visits each unsaved slot after all that it links, and the
// saved slots that those link, below which everything is saved. The parent of
// a chain's later slots is its head.
type unsavedWalk struct {
	image *arena.Image
	visit func(slot, parent arena.Slot)
}

func (w unsavedWalk) node(slot, parent arena.Slot, fixed bool, level uint8) {
	// A fixed leaf links nothing, and reading it would miss the cache.
	if !w.image.Saved(slot) && (level > 0 || !fixed) {
		n := page.At(w.image.Table(), slot)
		for ref := range n.Chains(0, n.Count()) {
			w.chain(ref, slot)
		}
		for i := 0; level > 0 && i < n.Count(); i++ {
			w.node(n.Edge(i).Child, slot, fixed, level-1)
		}
	}
	w.visit(slot, parent)
}

func (w unsavedWalk) chain(ref page.Ref, parent arena.Slot) {
	if ref.Head == 0 {
		return
	}
	if !w.image.Saved(ref.Head) {
		for slot := range ref.Pieces(w.image.Table()) {
			if slot != ref.Head {
				w.visit(slot, ref.Head)
			}
		}
	}
	w.visit(ref.Head, parent)
}

// writeStaged writes sealed copies, since writers may be marking the originals
// obsolete. A run of a whole zone is one write, which lets the kernel cache it,
// and later map it, as one huge page.
func (s *Store) writeStaged() error {
	var run []page.Node
	for first, count := range s.image.StagedRuns() {
		run = slices.Grow(run[:0], count)[:count]
		for i := range run {
			slot := first + arena.Slot(i)
			*run[i].Bytes() = *s.node(slot).Bytes()
			run[i].Seal(slot)
			*s.ledger.at(slot) = digest{run[i].Link, slot}
		}
		if err := s.file.Write(bytesOf(run), int64(first)*page.Size); err != nil {
			return fmt.Errorf("bbtree: writing a checkpoint: %w", err)
		}
	}
	return nil
}

// Safety: a Node is exactly its bytes.
func bytesOf(nodes []page.Node) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nodes))), len(nodes)*page.Size)
}
