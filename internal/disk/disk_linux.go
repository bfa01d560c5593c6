package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// call makes a system call on f, again if a signal interrupts it.
func call(op string, f *os.File, do func(fd int) error) error {
	for {
		if err := do(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return pathError(op, f, err)
		}
	}
}

func allocate(f *os.File, from, to int64) error {
	err := call("fallocate", f, func(fd int) error { return unix.Fallocate(fd, 0, from, to-from) })
	if errors.Is(err, errors.ErrUnsupported) { // as on ext3, and over some networks
		return writeZeros(f, from, to)
	}
	return err
}

func fillHoles(f *os.File, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
}

func syncData(f *os.File) error { return call("sync", f, unix.Fdatasync) }

func startWriteBack(f *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(f.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE) // a wait reports any failure
}

func awaitWriteBack(f *os.File, from, to int64) error {
	err := call("sync", f, func(fd int) error { return unix.SyncFileRange(fd, from, to-from, unix.SYNC_FILE_RANGE_WAIT_BEFORE) })
	if errors.Is(err, errors.ErrUnsupported) { // as in some sandboxes
		return nil
	}
	return err
}

func uncache(f *os.File, from, to int64) {
	_ = unix.Fadvise(int(f.Fd()), from, to-from, unix.FADV_DONTNEED)
}

// Prefault takes the view's page faults now, in one call. If it cannot, the
// first store into each page takes them.
func (v View) Prefault() { _ = unix.Madvise(v.Bytes, unix.MADV_POPULATE_WRITE) }

// Flush has the file's next Sync cover the view, as on Linux it always does.
func (v View) Flush() error { return nil }
