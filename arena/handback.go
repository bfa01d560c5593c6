package arena

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// busySlots is how many unsaved or pending slots mark a zone as one that is being written.
const busySlots = zoneSlots / 2

// HandBack turns the pages that were written in memory, and have been saved
// since, back into pages of the file's cache, which the system can evict. It
// does nothing except on Linux.
//
// It comes between a checkpoint's commit and its Release, while few zones have
// unsaved slots. Unless it is thorough, it passes over the pages that are
// likely to be written again soon.
//
// A page goes back only if no reader can tell: the file must hold the same
// version word for each slot in use, and zero for each free one. Writers change
// version words, so exclusive must run its argument with none active. It is
// called once per zone, briefly, and ends the work by returning false.
func (m *Image) HandBack(thorough bool, exclusive func(func()) bool) error {
	if !osmem.ReleaseShowsFile {
		return nil
	}
	h := handBack{Image: m, pageSlots: uint(osmem.PageSize() / SlotSize)}
	for number := 1; number < int(m.backed.Load()/zoneSlots); number++ { // see load
		h.number, h.first = number, Slot(number)*zoneSlots
		if !h.choose(thorough) {
			continue
		}
		if err := h.readFile(); err != nil {
			return err
		}
		ready, err := h.prepareFile()
		if err != nil {
			return err
		}
		if ready && !exclusive(h.release) {
			break
		}
	}
	return nil
}

// A handBack is the work on one zone. Its offsets count slots from the zone's first.
type handBack struct {
	*Image
	thorough  bool
	pageSlots uint
	number    int
	first     Slot
	chosen    [zoneSlots]bool // the same for all slots of a page
	free      [zoneSlots]bool // at some moment after the last checkpoint
	copied    []byte          // the file's copy of the chosen pages
}

// choose picks the pages that may be private, unless the zone is busy.
func (h *handBack) choose(thorough bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	z, _ := h.zone(h.number)
	c, base := h.locate(h.first)
	// Shed cannot drop the private pages of a mapped file, so a zone of them that is
	// about to have many free slots would keep their memory.
	h.thorough = thorough || z.mapsFile && c.releasable.countZone(base) > zoneSlots/4
	var unsaved, pending, touched int
	for word := base / 64; word < (base+zoneSlots)/64; word++ {
		if h.thorough {
			c.touched[word] |= c.releasable[word]
		}
		unsaved += bits.OnesCount64(c.taken[word] &^ c.saved[word] &^ c.pending[word])
		pending += bits.OnesCount64(c.pending[word])
		touched += bits.OnesCount64(c.touched[word])
	}
	// An anonymous zone is mapped whole or not at all, which keeps mappings few.
	// An empty one is for Trim.
	busy := !h.thorough && unsaved+pending > busySlots
	if z.used == 0 || touched == 0 || busy || unsaved > 0 && !z.mapsFile {
		return false
	}
	if *c.releasable.zone(base) == *c.taken.zone(base) { // it is about to be empty
		return false
	}
	whole := !z.mapsFile || touched > zoneSlots/2
	for at := uint(0); at < zoneSlots; at += h.pageSlots {
		h.mark(at, whole || c.touched.anyIn(base+at, h.pageSlots))
	}
	clear(c.touched.zone(base)[:])
	return true
}

func (h *handBack) mark(page uint, chosen bool) {
	for i := range h.pageSlots {
		h.chosen[page+i] = chosen
	}
}

// runs yields the ranges of offsets for which in holds.
func runs(in func(offset uint) bool) iter.Seq2[uint, uint] {
	return func(yield func(from, to uint) bool) {
		for from, to := uint(0), uint(0); to <= zoneSlots; to++ {
			if to == zoneSlots || !in(to) {
				if from < to && !yield(from, to) {
					return
				}
				from = to + 1
			}
		}
	}
}

func (h *handBack) isChosen(offset uint) bool { return h.chosen[offset] }

func (h *handBack) fileOffset(offset uint) int64 { return (int64(h.first) + int64(offset)) * SlotSize }

func (h *handBack) fileVersion(offset uint) uint64 {
	return binary.LittleEndian.Uint64(h.copied[offset*SlotSize:])
}

func (h *handBack) readFile() error {
	if h.copied == nil {
		h.copied = make([]byte, zoneSize)
	}
	for from, to := range runs(h.isChosen) {
		if _, err := h.file.ReadAt(h.copied[from*SlotSize:to*SlotSize], h.fileOffset(from)); err != nil {
			return err
		}
	}
	return nil
}

// prepareFile makes the file match the pages that can go back, and reports whether any can.
func (h *handBack) prepareFile() (ready bool, err error) {
	h.lending.Lock()
	defer h.lending.Unlock()
	if !h.narrow() {
		return false, nil
	}
	return true, h.blankFreeSlots()
}

// narrow drops the pages on which a slot in use differs from the file, and
// reports whether any work is left.
func (h *handBack) narrow() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.keepIf(func(offset uint) bool {
		h.free[offset] = true
		return true
	})
}

// keepIf is narrow, with a test for the free slots too.
func (h *handBack) keepIf(freeSlotPasses func(offset uint) bool) bool {
	z, _ := h.zone(h.number)
	c, base := h.locate(h.first)
	left := uint(0)
	for offset := range uint(zoneSlots) {
		h.free[offset] = false
		switch place := base + offset; {
		case !h.chosen[offset]:
		case h.isFree(c, place) && freeSlotPasses(offset):
		case c.pending.has(place):
			if z.mapsFile { // the file still has it live; for an anonymous zone, see mapZone
				h.mark(offset&^(h.pageSlots-1), false)
			}
		case c.saved.has(place) && h.table.version(h.first+Slot(offset)) == h.fileVersion(offset):
		default:
			h.mark(offset&^(h.pageSlots-1), false)
		}
		if (offset+1)%h.pageSlots == 0 && h.chosen[offset] {
			left += h.pageSlots
		}
	}
	return left == zoneSlots || left > 0 && z.mapsFile
}

// isFree reports whether no checkpoint needs what the file has in a slot.
func (h *handBack) isFree(c *chunk, place uint) bool {
	return !c.taken.has(place) || h.thorough && c.releasable.has(place)
}

// blankFreeSlots wipes the file's old nodes from the free slots. A stalled
// reader would otherwise find one at the version that it remembers.
func (h *handBack) blankFreeSlots() error {
	for from, to := range runs(func(offset uint) bool { return h.chosen[offset] && h.free[offset] && h.fileVersion(offset) != 0 }) {
		stale := h.copied[from*SlotSize : to*SlotSize]
		clear(stale)
		if err := h.file.Write(stale, h.fileOffset(from)); err != nil {
			return err
		}
	}
	return nil
}

// release checks the chosen pages once more, with all writers out, and drops them.
func (h *handBack) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.keepIf(func(offset uint) bool { return h.fileVersion(offset) == 0 }) {
		return
	}
	z, memory := h.zone(h.number)
	for from, to := range runs(h.isChosen) {
		if to-from < zoneSlots {
			osmem.Release(memory[from*SlotSize : to*SlotSize])
		} else if h.mapZone(memory) == nil {
			z.mapsFile = true
		}
	}
}

// mapZone maps the file in a zone's place. A slot that was freed since the cut
// is live in the file, so its page stays private, with no valid version.
func (h *handBack) mapZone(memory []byte) error {
	c, base := h.locate(h.first)
	return osmem.MapFileEdited(memory, h.file.Fd(), h.fileOffset(0), func(mapped []byte) {
		for offset := range uint(zoneSlots) {
			if c.pending.has(base+offset) && h.fileVersion(offset) != 0 {
				binary.LittleEndian.PutUint64(mapped[offset*SlotSize:], 0)
			}
		}
	})
}
