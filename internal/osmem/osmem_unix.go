//go:build unix

package osmem

import (
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// Shared anonymous memory gets no huge pages and cannot be released.
const anonymousAccess = mmap.COPY

// Reset puts fresh zero pages in the place of b, whole pages of a Region.
// Readers see the old pages or the new, and never fault.
func Reset(b []byte) error { return replace(b, -1, 0, readWrite, unix.MAP_ANON) }

// Blank is Reset with pages that can only be read, and so cost no memory.
func Blank(b []byte) error { return replace(b, -1, 0, unix.PROT_READ, unix.MAP_ANON) }

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// MapsFiles says whether MapFile and Reset work.
const MapsFiles = true

// MapFile puts a private mapping of a file in the place of b, as Reset puts zeros.
func MapFile(b []byte, fd uintptr, offset int64) error {
	if err := replace(b, int(fd), offset, readWrite, 0); err != nil {
		return err
	}
	PreferHuge(b)
	return nil
}

func replace(b []byte, fd int, offset int64, access, flags int) error {
	_, err := unix.MmapPtr(fd, offset, unsafe.Pointer(unsafe.SliceData(b)), uintptr(len(b)),
		access, unix.MAP_PRIVATE|unix.MAP_FIXED|flags)
	return err
}
