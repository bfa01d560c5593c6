package store

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// This file writes slots. Its callers hold s.saving.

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
	var count int64
	walk(func(slot, _ arena.Slot) {
		if !s.image.Saved(slot) {
			s.image.Stage(slot)
			staged.add(digest{highest: slot})
			count++
		}
	})
	if err = s.ledger.cover(staged.end()); err == nil {
		err = s.writeStaged(count)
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
func (s *Store) writeStaged(total int64) error {
	const share = 0.8 // of a checkpoint's work
	var run []page.Node
	var written int64
	behind := writeBehind{store: s}
	for first, count := range s.image.StagedRuns() {
		run = slices.Grow(run[:0], count)[:count]
		for i := range run {
			slot := first + arena.Slot(i)
			*run[i].Bytes() = *s.node(slot).Bytes()
			run[i].Seal(slot)
			*s.ledger.at(slot) = digest{run[i].Link, slot}
		}
		if err := behind.write(bytesOf(run), int64(first)*page.Size); err != nil {
			return err
		}
		before := written
		if written += int64(count); written/paceSlots > before/paceSlots {
			s.pace.reach(share * float64(written) / float64(total))
		}
	}
	return nil
}

// paceSlots is how many slots are written between two reports to waiting writers.
const paceSlots = 128

// A writeBehind sends ascending writes to the disk in steps, and waits for each step
// while the next is on its way. The log shares the file, so its syncs wait for
// whatever a checkpoint has left in the cache.
type writeBehind struct {
	store         *Store
	sent, filling struct{ from, to int64 }
	cost          int64 // of filling, in bytes
}

func (w *writeBehind) write(b []byte, offset int64) error {
	const step, leastCost = 2 << 20, 8 << 10 // a short write takes the disk as long as this
	// A step ends with a zone, which the system may cache as one page.
	if w.cost >= step && offset/arena.MaxRun > (w.filling.to-1)/arena.MaxRun {
		if err := w.send(); err != nil {
			return err
		}
	}
	if w.cost == 0 {
		w.filling.from = offset
	}
	w.filling.to = offset + int64(len(b))
	w.cost += max(int64(len(b)), leastCost)
	return w.store.file.Write(b, offset)
}

func (w *writeBehind) send() error {
	file, previous := w.store.file, w.sent
	file.StartWriteBack(w.filling.from, w.filling.to)
	w.sent, w.cost = w.filling, 0
	if previous.to == 0 {
		return nil
	}
	return w.store.failCommit(file.AwaitWriteBack(previous.from, previous.to))
}

// Safety: a Node is exactly its bytes.
func bytesOf(nodes []page.Node) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nodes))), len(nodes)*page.Size)
}
