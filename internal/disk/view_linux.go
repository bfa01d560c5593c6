package disk

import "golang.org/x/sys/unix"

// Prefault takes the view's page faults now, in one call. If it cannot, the
// first store into each page takes them.
func (v View) Prefault() { _ = unix.Madvise(v.Bytes, unix.MADV_POPULATE_WRITE) }

// Flush has the file's next Sync cover the view, as on Linux it always does.
func (v View) Flush() error { return nil }
