package disk

import (
	"errors"
	"fmt"

	"github.com/edsrzf/mmap-go"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// ViewAlignment divides the offset of every view, on every platform.
const ViewAlignment = 64 << 10

// A View is part of a file, mapped so that a store into Bytes belongs to the
// kernel at once and outlives the process.
type View struct{ Bytes mmap.MMap }

// View maps size bytes of the file, which must have been written.
func (f *File) View(offset int64, size int) (View, error) {
	b, err := osmem.MapRegion(f.os, size, mmap.RDWR, 0, offset)
	if err != nil {
		return View{}, fmt.Errorf("%w: mapping %s: %w", fault.ErrFull, f.Name(), err)
	}
	return View{b}, nil
}

// Close unmaps the view. The file's next Sync covers what was stored in it.
func (v View) Close() error { return errors.Join(v.Flush(), v.Bytes.Unmap()) }
