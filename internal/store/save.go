package store

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/page"
)

// This file writes slots. Its callers hold s.saving.

// save writes the slots of some maps and a catalog that the file lacks, and
// returns the digest of them all.
func (s *Store) save(listings []Listing, catalog page.Ref) (total digest, err error) {
	if err := s.begin(); err != nil {
		return digest{}, err
	}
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
		err = s.writeStaged(staged.end())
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
	if s.image.Settle(err == nil); err != nil {
		return digest{}, fmt.Errorf("bbtree: writing a checkpoint: %w", err)
	}
	return total, nil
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
func (s *Store) writeStaged(end arena.Slot) error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	size := max(info.Size(), headerSize)
	var run []page.Node
	for first, count := range s.image.StagedRuns() {
		from, to := int64(first)*page.Size, (int64(first)+int64(count))*page.Size
		if to > size && (from > size || to-from < osmem.HugePage) {
			if size, err = s.extend(size, min(nextZone(from), int64(end)*page.Size)); err != nil {
				return err
			}
		}
		size = max(size, to)

		run = slices.Grow(run[:0], count)[:count]
		for i := range run {
			slot := first + arena.Slot(i)
			*run[i].Bytes() = *s.node(slot).Bytes()
			run[i].Seal(slot)
			*s.ledger.at(slot) = digest{run[i].Link, slot}
		}
		if err := s.file.Write(bytesOf(run), from); err != nil {
			return err
		}
	}
	return nil
}

func nextZone(offset int64) int64 { return (offset/osmem.HugePage + 1) * osmem.HugePage }

// extend writes zeros from the file's end on, a zone at a time. The file must
// have no holes: on a full tmpfs, touching a mapped one is a fault.
func (s *Store) extend(size, to int64) (int64, error) {
	zeros := make([]byte, min(to-size, osmem.HugePage))
	for size < to {
		next := min(nextZone(size), to)
		if err := s.file.Write(zeros[:next-size], size); err != nil {
			return size, err
		}
		size = next
	}
	return size, nil
}

// Safety: a Node is exactly its bytes.
func bytesOf(nodes []page.Node) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nodes))), len(nodes)*page.Size)
}
