// Package survey looks at a store's file slot by slot, whatever state it is in:
// what the slots hold, how full they are, and which are damaged. It sees the last
// checkpoint; changes that are only in the log have no slots yet.
package survey

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A File is a store's file, locked for reading.
type File struct {
	Size   int64
	Header store.Header
	// Checkpoint spans the whole file if no commit record is valid.
	Checkpoint *store.Checkpoint
	Listings   []store.Listing
	Log        *Log // nil if the file was closed

	// Damage is what has been found so far; Open looks at all but the trees.
	Damage      []Damage
	HeaderLost  bool
	CatalogLost bool // as it is with the header

	disk *disk.File
}

// Damage is one broken rule, and where it was found.
type Damage struct {
	Map   *string     `json:"map,omitempty"`
	Slot  arena.Slot  `json:"slot,omitempty"`
	Keys  *show.Range `json:"keys,omitempty"` // that may be lost with it
	Cause string      `json:"cause"`
}

func (d Damage) String() string {
	text := d.Cause
	if d.Slot != 0 {
		text = fmt.Sprintf("slot %d: %s", d.Slot, text)
	}
	if d.Map != nil {
		text = fmt.Sprintf("map %q, %s", *d.Map, text)
	}
	if d.Keys != nil {
		text += fmt.Sprintf(" (%v)", d.Keys)
	}
	return text
}

// Open opens a store's file. Damage is no error, unless nothing says that the
// file ever was a store.
func Open(path string) (*File, error) {
	file, err := store.OpenFile(path, store.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	f := &File{disk: file}
	if err := f.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return f, nil
}

func (f *File) load() error {
	info, err := f.disk.Stat()
	if err != nil {
		return err
	}
	f.Size = info.Size()
	if f.Header, err = store.ReadHeader(io.NewSectionReader(f.disk, 0, f.Size)); err != nil {
		return err
	}
	commit, headerErr := f.Header.Commit()
	if errors.Is(headerErr, fault.ErrVersion) {
		return headerErr
	} else if headerErr != nil {
		f.HeaderLost, f.CatalogLost = true, true
		commit = store.Commit{Slots: f.Slots(), Generation: math.MaxInt64}
	}
	if f.Checkpoint, err = store.LoadCheckpoint(f.disk, commit); err != nil {
		return err
	}
	if f.HeaderLost && !f.hasSealedSlot() {
		return headerErr
	}
	for _, m := range f.Header.Mirrors {
		switch {
		case m.Err == nil || f.Header.Blank:
		case f.HeaderLost:
			f.found(m.Err)
		default:
			f.found(fmt.Errorf("%w; its mirror serves, and the next writer repairs it", m.Err))
		}
	}
	if f.Size < commit.Size() && !f.Header.Blank && !f.HeaderLost {
		f.found(fmt.Errorf("the file is cut short: it has %d of its %d bytes", f.Size, commit.Size()))
	}
	if f.Listings, err = f.Checkpoint.Catalog(); err != nil {
		f.CatalogLost = true
		f.found(err)
	}
	if !commit.Clean() {
		return f.readLog()
	}
	return nil
}

func (f *File) hasSealedSlot() bool {
	for slot := arena.Slot(store.HeaderSlots); slot < f.Slots(); slot++ {
		if f.Sealed(slot) {
			return true
		}
	}
	return false
}

// found notes damage that belongs to no map.
func (f *File) found(err error) {
	var slot arena.Slot
	if d, ok := errors.AsType[*tree.Damage](err); ok {
		slot, err = d.Slot, d.Cause
	}
	f.Damage = append(f.Damage, Damage{Slot: slot, Cause: Cause(err)})
}

// Cause words an error for a list in which everything is damage.
func Cause(err error) string {
	return strings.ReplaceAll(show.Problem(err), show.Problem(fault.ErrCorrupt)+": ", "")
}

// Close releases the file.
func (f *File) Close() (err error) {
	if f.Checkpoint != nil {
		err = f.Checkpoint.Close()
	}
	return errors.Join(err, store.CloseFile(f.disk))
}

// Slots returns how many whole slots the file has, the header's among them.
func (f *File) Slots() arena.Slot { return arena.Slot(min(f.Size/page.Size, math.MaxUint32)) }

// Node returns a slot of the checkpoint. Any other reads as zeros.
func (f *File) Node(slot arena.Slot) *page.Node { return page.At(f.Checkpoint.Table(), slot) }

// Sealed reports whether a slot is intact, and no later than the checkpoint. It
// may still be free.
func (f *File) Sealed(slot arena.Slot) bool {
	n := f.Node(slot)
	return slot >= store.HeaderSlots && n.Sealed(slot) && n.Birth <= f.Checkpoint.Generation
}

// ReadSlot reads any slot, even one past the checkpoint. Bytes that the file
// lacks are zeros.
func (f *File) ReadSlot(slot arena.Slot) (*page.Node, error) {
	n := new(page.Node)
	if _, err := f.disk.ReadAt(n.Bytes()[:], int64(slot)*page.Size); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return n, nil
}

// State says how the file's last writer left it.
func (f *File) State() string {
	switch {
	case f.Header.Blank:
		return "empty"
	case f.HeaderLost:
		return "unknown"
	case f.Log != nil:
		return "crashed"
	}
	return "clean"
}
