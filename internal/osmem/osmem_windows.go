package osmem

import (
	"errors"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/windows"
)

// A copy-on-write view would be charged to the commit limit twice.
const anonymousAccess = mmap.RDWR

// MapsFiles says whether MapFile and Reset work. Windows cannot replace a view
// under its readers.
const MapsFiles = false

// MapFile is not supported.
func MapFile([]byte, uintptr, int64) error { return errors.ErrUnsupported }

// Reset is not supported.
func Reset([]byte) error { return errors.ErrUnsupported }

// Decommitted pages would fault under a reader, so release only declares the
// contents worthless. Unlocking pages that are not locked reports an error and,
// as documented, takes them out of the working set.
func release(b []byte) {
	_, _ = windows.VirtualAlloc(address(b), uintptr(len(b)), windows.MEM_RESET, windows.PAGE_READWRITE)
	_ = windows.VirtualUnlock(address(b), uintptr(len(b)))
}
