// Package osmem gets memory from the operating system and gives it back. It
// hides the differences between platforms from the arena and the log, and lets
// tests stand in for a host that is out of memory or has larger pages.
package osmem

import (
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// HugePage is the size and alignment of a transparent huge page.
const HugePage = 2 << 20

// A Region is anonymous memory: readable, writable and zero at first.
type Region struct {
	Bytes   []byte
	mapping mmap.MMap
}

// Map returns a region of size bytes. It has small pages, even on a system that
// hands out huge ones unasked, until PreferHuge.
func Map(size int) (Region, error) { return mapAligned(size, 1) }

// MapHuge is Map for a region that may get huge pages, and so starts on one.
func MapHuge(size int) (Region, error) { return mapAligned(size, hugeAlignment) }

func mapAligned(size, alignment int) (Region, error) {
	if err := mapFailure.Load(); err != nil {
		return Region{}, fmt.Errorf("mapping %d bytes: %w", size, *err)
	}
	mapping, err := MapRegion(nil, size+alignment-1, anonymousAccess, mmap.ANON, 0)
	if err != nil {
		return Region{}, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	AvoidHuge(mapping)
	start := int(-address(mapping) & uintptr(alignment-1))
	return Region{Bytes: mapping[start : start+size : start+size], mapping: mapping}, nil
}

// Unmap ends the region. Touching it afterwards is a fault.
func (r Region) Unmap() error { return r.mapping.Unmap() }

// Release gives the whole pages inside b, a part of a Region, back to the
// system. They stay readable and writable; until written again, each holds
// zeros or its old bytes.
func Release(b []byte) {
	page := PageSize()
	start := int(-address(b) & uintptr(page-1))
	if size := (len(b) - start) &^ (page - 1); size > 0 {
		release(b[start : start+size])
	}
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// PageSize returns the unit in which memory is mapped and released.
func PageSize() int { return max(os.Getpagesize(), int(simulatedPage.Load())) }

var (
	mapFailure    atomic.Pointer[error]
	simulatedPage atomic.Int32
)

// FailMaps makes every Map in the process fail with err until restore is
// called. It is for tests.
func FailMaps(err error) (restore func()) {
	old := mapFailure.Swap(&err)
	return func() { mapFailure.Store(old) }
}

// SimulatePageSize makes the process behave as on a host with larger pages
// until restore is called. It is for tests.
func SimulatePageSize(size int32) (restore func()) {
	old := simulatedPage.Swap(size)
	return func() { simulatedPage.Store(old) }
}
