//go:build unix

package osmem

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// Shared anonymous memory gets no huge pages and cannot be released.
const anonymousAccess = mmap.COPY

// Reset puts fresh zero pages in the place of b, whole pages of a Region.
// Readers see the old pages or the new, and never fault.
func Reset(b []byte) error { return replaceWith(b, -1, 0, readWrite, unix.MAP_ANON) }

// Blank is Reset with pages that can only be read, and so cost no memory.
func Blank(b []byte) error { return replaceWith(b, -1, 0, unix.PROT_READ, unix.MAP_ANON) }

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// MapsFiles says whether MapFile and Reset work.
const MapsFiles = true

// MapFile puts a private mapping of a file in the place of b, as Reset puts zeros.
func MapFile(b []byte, fd uintptr, offset int64) error {
	return replaceWith(b, int(fd), offset, readWrite, 0)
}

func replaceWith(b []byte, fd int, offset int64, access, flags int) error {
	mapAt := func(fixed int) (unsafe.Pointer, error) {
		return unix.MmapPtr(fd, offset, pointer(b), uintptr(len(b)), access, unix.MAP_PRIVATE|fixed|flags)
	}
	return replace(b, func() error {
		_, err := mapAt(unix.MAP_FIXED)
		return err
	}, mapAt)
}

// replace swaps b's pages for others. A swap that fails may have unmapped the old
// ones, and left a gap that would fault. Then mapAt, which maps the new pages at or
// near b, fills it. So an error means that the old pages remain.
func replace(b []byte, swap func() error, mapAt func(flags int) (unsafe.Pointer, error)) error {
	if interposed := swapHook.Load(); interposed != nil {
		swap = func() error { return (*interposed)(b) }
	}
	swapErr := swap()
	if swapErr == nil || unix.Msync(b, unix.MS_ASYNC) == nil { // which fails only on a gap
		return swapErr
	}
	if at, err := mapAt(intoGap); err != nil || at != pointer(b) {
		panic(fmt.Errorf("bbtree: the system took away mapped memory, and will not map it again: %w", errors.Join(swapErr, err)))
	}
	return nil
}

// swapHook lets a test fail in place of the system.
var swapHook atomic.Pointer[func(b []byte) error]

func pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
