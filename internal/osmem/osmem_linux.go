package osmem

import (
	"math"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugeAlignment = HugePage

// intoGap has mmap take the given address, but only if nothing is mapped there.
const intoGap = unix.MAP_FIXED_NOREPLACE

// ReleaseShowsFile says whether releasing a page of a private file mapping
// shows what the file holds now.
const ReleaseShowsFile = true

// addressSpace returns the most bytes that the process may map.
func addressSpace() uint64 {
	limit := unix.Rlimit{Cur: math.MaxUint}
	_ = unix.Getrlimit(unix.RLIMIT_AS, &limit) // it fails only on bad arguments
	return min(limit.Cur, math.MaxUint)
}

// All of these are advice: memory that the kernel keeps, or backs with small
// pages, works just as well, so their errors are dropped.

func release(b []byte) { _ = unix.Madvise(b, unix.MADV_DONTNEED) }

// PreferHuge asks for huge pages when b is next touched.
func PreferHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

// Prefault gives b its pages now, and leaves its contents alone.
func Prefault(b []byte) { _ = unix.Madvise(b, unix.MADV_POPULATE_WRITE) }

// AvoidHuge keeps the kernel from filling the holes in b to make huge pages.
func AvoidHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_NOHUGEPAGE) }

// MakeHuge moves what b already holds into huge pages.
func MakeHuge(b []byte) {
	PreferHuge(b)
	_ = unix.Madvise(b, unix.MADV_COLLAPSE)
}

// AvoidReadAhead has a fault on b, part of a mapped file, read only its own page.
func AvoidReadAhead(b []byte) { _ = unix.Madvise(b, unix.MADV_RANDOM) }

// MapFileEdited is MapFile, but first lets edit change the private copy, out of
// the sight of b's readers.
func MapFileEdited(b []byte, fd uintptr, offset int64, edit func(copy []byte)) error {
	size := uintptr(len(b))
	mapAt := func(flags int) (unsafe.Pointer, error) {
		at, err := unix.MmapPtr(int(fd), offset, pointer(b), size, readWrite, unix.MAP_PRIVATE|flags)
		if err != nil {
			return nil, err
		}
		edited := unsafe.Slice((*byte)(at), size)
		AvoidReadAhead(edited)
		edit(edited)
		return at, nil
	}
	aside, err := mapAt(0)
	if err != nil {
		return err
	}
	return replace(b, func() error {
		_, err := unix.MremapPtr(aside, size, pointer(b), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
		if err != nil {
			_ = unix.MunmapPtr(aside, size)
		}
		return err
	}, mapAt)
}
