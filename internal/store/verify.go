package store

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A Checkpoint is a file's slots as one commit record describes them. They may
// hold anything until Verify has passed.
//
// Each slot can be admitted once, which is how a shared slot or a cycle shows.
// So either call Verify, or Catalog and then each listing's Inspector.
type Checkpoint struct {
	Commit
	image   *arena.Image
	present arena.Slot // how many of the slots the file has
	ledger  ledger

	total  digest                          // of every slot admitted
	recent digest                          // of those since the last node was entered
	chain  struct{ head, next arena.Slot } // the chain being admitted
}

// LoadCheckpoint maps the slots of a file, or as many as it has. It never
// writes the file. Close the result.
func LoadCheckpoint(file *disk.File, commit Commit) (*Checkpoint, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	present := arena.Slot(min(int64(commit.Slots), info.Size()/page.Size))
	image, err := arena.OpenImage(file, present, HeaderSlots, commit.Generation)
	if err != nil {
		return nil, err
	}
	return newCheckpoint(commit, image, present)
}

func newCheckpoint(commit Commit, image *arena.Image, present arena.Slot) (*Checkpoint, error) {
	c := &Checkpoint{Commit: commit, image: image, present: present}
	if err := c.ledger.cover(present); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close releases the slots.
func (c *Checkpoint) Close() error { return errors.Join(c.ledger.close(), c.image.Close()) }

// Table finds the slots' bytes.
func (c *Checkpoint) Table() *arena.Table { return c.image.Table() }

// admit checks what every live slot must satisfy, and marks it as in use.
func (c *Checkpoint) admit(slot arena.Slot, n *page.Node) error {
	switch {
	case slot < HeaderSlots || slot >= c.Slots:
		return fmt.Errorf("it is linked, but live slots run from %d to below %d", HeaderSlots, c.Slots)
	case slot >= c.present:
		return fmt.Errorf("the file is cut short: it needs %d bytes", c.Size())
	case n.Checksum(slot) != n.Link:
		return fmt.Errorf("the %d bytes at offset %d fail their checksum", page.Size, int64(slot)*page.Size)
	case n.Birth == 0 || n.Birth > c.Generation:
		return fmt.Errorf("it was born in generation %d, and the checkpoint ends %d", n.Birth, c.Generation)
	case !c.image.Claim(slot):
		return errors.New("it is linked twice")
	}
	own := digest{n.Link, slot}
	c.total.add(own)
	c.recent.add(own)
	if n.Kind == page.Overflow {
		if slot != c.chain.next {
			c.chain.head = slot
		}
		c.chain.next = n.Next()
		c.ledger.at(c.chain.head).add(own)
	}
	return n.ValidateVersion()
}

// Catalog reads the list of maps.
func (c *Checkpoint) Catalog() ([]Listing, error) {
	ref, last := c.Commit.Catalog, page.At(c.Table(), 0)
	if ref == (page.Ref{}) {
		return nil, nil
	}
	for slot := range ref.Pieces(c.Table()) {
		last = page.At(c.Table(), slot)
		err := c.admit(slot, last)
		if err == nil && (last.Kind != page.Overflow || last.Owner != 0) {
			err = errors.New("it is no part of the catalog")
		}
		if err != nil {
			return nil, damage(slot, fmt.Errorf("in the catalog: %w", err))
		}
	}
	if ref.Len == 0 || last.Next() != 0 {
		return nil, damage(ref.Head, fmt.Errorf("the catalog goes on past its %d bytes", ref.Len))
	}
	listings, err := ParseCatalog(ref.Append(c.Table(), nil), c.LastMap)
	if err != nil {
		return nil, damage(ref.Head, err)
	}
	return listings, nil
}

func damage(slot arena.Slot, cause error) error {
	return &tree.Damage{Slot: slot, Lo: entry.Gap{Side: entry.Start}, Hi: entry.Gap{Side: entry.End}, Cause: cause}
}

// Inspector returns the inspector of a listed map, to be run on its root.
func (c *Checkpoint) Inspector(l Listing) *tree.Inspector {
	return &tree.Inspector{Table: c.Table(), Layout: l.Layout, Owner: l.ID, Admit: c.admit}
}

// CheckCount checks a listing against what its inspector found.
func (c *Checkpoint) CheckCount(l Listing, in *tree.Inspector) error {
	if in.Entries != l.Entries {
		return fmt.Errorf("%w: the catalog counts %d entries in map %q, which has %d", fault.ErrCorrupt, l.Entries, l.Name, in.Entries)
	}
	return nil
}

// CheckSum checks, once every map is inspected, that the slots are the ones
// that were committed. A stale slot passes its own checksum, but not this.
func (c *Checkpoint) CheckSum() error {
	if c.total.sum != c.Sum || c.total.end() != c.Slots {
		return fmt.Errorf("%w: the slots are not those of commit %d: a write was lost, or the file was copied while in use", fault.ErrCorrupt, c.Sequence)
	}
	return nil
}

// A Verified map is sound: no operation on it can fault or loop.
type Verified struct {
	Listing
	Slots int64
}

// Verify checks the catalog and every live slot.
func (c *Checkpoint) Verify() (maps []Verified, err error) {
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	c.image.Preload()
	listings, err := c.Catalog()
	if err != nil {
		return nil, err
	}
	for _, l := range listings {
		in := c.Inspector(l)
		in.Node = c.fillLedger()
		if err := in.Inspect(l.Root); err != nil {
			return nil, fmt.Errorf("map %q: %w", l.Name, err)
		}
		if err := c.CheckCount(l, in); err != nil {
			return nil, err
		}
		maps = append(maps, Verified{l, in.Slots})
	}
	return maps, c.CheckSum()
}

// fillLedger returns the hook that credits each node, and the chains admitted
// with it, to itself and its ancestors.
func (c *Checkpoint) fillLedger() func(arena.Slot, *page.Node, entry.Gap, entry.Gap) {
	var path [page.MaxLevels]*digest
	c.recent = digest{}
	return func(slot arena.Slot, n *page.Node, _, _ entry.Gap) {
		path[n.Level] = c.ledger.at(slot)
		for level := n.Level; level < page.MaxLevels && path[level] != nil; level++ {
			path[level].add(c.recent)
		}
		c.recent = digest{}
	}
}
