package store

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// A digest describes a set of saved slots as a commit record does.
type digest struct {
	sum     uint32 // of their checksums
	highest arena.Slot
}

func (d *digest) add(other digest) {
	d.sum += other.sum
	d.highest = max(d.highest, other.highest)
}

// end returns the number after the highest slot, or 0 if there is none.
func (d digest) end() arena.Slot { return d.highest + min(d.highest, 1) }

// A ledger has, for each saved node or chain head, the digest of everything
// from it down. With it a checkpoint accounts for the whole file, having
// visited only what changed. It is kept off the Go heap.
type ledger struct{ pages []osmem.Region }

const ledgerPage = 1 << 17 // digests

// cover makes room for the slots below end.
func (l *ledger) cover(end arena.Slot) error {
	for int64(len(l.pages))*ledgerPage < int64(end) {
		region, err := osmem.Map(ledgerPage * int(unsafe.Sizeof(digest{})))
		if err != nil {
			return fmt.Errorf("%w: %w", fault.ErrFull, err)
		}
		l.pages = append(l.pages, region)
	}
	return nil
}

// Safety: each page is aligned, has the size of the array and holds no Go pointers.
func (l *ledger) at(slot arena.Slot) *digest {
	return &(*[ledgerPage]digest)(unsafe.Pointer(&l.pages[slot/ledgerPage].Bytes[0]))[slot%ledgerPage]
}

// trim gives back the memory for the slots from end on.
func (l *ledger) trim(end arena.Slot) {
	for i, region := range l.pages {
		kept := min(max(int64(end)-int64(i)*ledgerPage, 0), ledgerPage)
		osmem.Release(region.Bytes[kept*int64(unsafe.Sizeof(digest{})):])
	}
}

func (l *ledger) close() (err error) {
	for _, region := range l.pages {
		err = errors.Join(err, region.Unmap())
	}
	l.pages = nil
	return err
}
