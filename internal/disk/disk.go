// Package disk is the one way by which a store changes files.
// Every change and every sync passes an [Interceptor], if a test has set one,
// which is how power cuts and failing disks are simulated.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/offheap-go/bbtree/internal/fault"
)

// An Op is a kind of change to the disk.
type Op string

// The changes.
const (
	OpCreate    Op = "create"
	OpWrite     Op = "write"
	OpGrow      Op = "grow"
	OpTruncate  Op = "truncate"
	OpSync      Op = "sync"
	OpWriteBack Op = "write back"
	OpSyncDir   Op = "sync directory"
	OpRemove    Op = "remove"
)

// An Interceptor stands between a change and the disk: it calls do, or fails.
type Interceptor func(op Op, path string, do func() error) error

var interceptors sync.Map // directory to Interceptor

// Intercept sends the changes to the files in dir, whose symbolic links must be
// resolved, through i until stop is called. It is for tests.
func Intercept(dir string, i Interceptor) (stop func()) {
	interceptors.Store(dir, i)
	return func() { interceptors.Delete(dir) }
}

func change(op Op, path string, do func() error) error {
	var err error
	if i, ok := interceptors.Load(filepath.Dir(path)); ok {
		err = i.(Interceptor)(op, path, do)
	} else {
		err = do()
	}
	if isFull(err) {
		return fmt.Errorf("%w: %w", fault.ErrFull, err)
	}
	return err
}

// A File is an open regular file.
type File struct {
	os *os.File

	// The kernel reports a failed write-back to one caller only, and lets the next
	// sync succeed without the pages. So waits take turns, and the error is kept.
	syncing sync.Mutex
	syncErr error
}

// Open opens a file as os.OpenFile does, but refuses all except regular files.
func Open(path string, flag int, perm fs.FileMode) (*File, error) {
	var f *os.File
	open := func() (err error) {
		f, err = os.OpenFile(path, flag|neverBlock, perm)
		return err
	}
	var err error
	if flag&os.O_CREATE != 0 {
		err = change(OpCreate, path, open)
	} else {
		err = open()
	}
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &File{os: f}, nil
}

// Name returns the path by which the file was opened.
func (f *File) Name() string { return f.os.Name() }

// Fd returns the descriptor, for mapping the file privately.
func (f *File) Fd() uintptr { return f.os.Fd() }

// Stat describes the file.
func (f *File) Stat() (fs.FileInfo, error) { return f.os.Stat() }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(b []byte, offset int64) (int, error) { return f.os.ReadAt(b, offset) }

// Write writes all of b at offset.
func (f *File) Write(b []byte, offset int64) error {
	return change(OpWrite, f.Name(), func() error {
		_, err := f.os.WriteAt(b, offset)
		return err
	})
}

// Size returns the file's length.
func (f *File) Size() (int64, error) {
	info, err := f.os.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Grow makes the file at least so long, and takes the disk space for the new
// bytes. If it fails, it gives back what it took.
func (f *File) Grow(to int64) error {
	from, err := f.Size()
	if err != nil || from >= to {
		return err
	}
	if err = change(OpGrow, f.Name(), func() error { return allocate(f.os, from, to) }); err != nil {
		if size, _ := f.Size(); size > from {
			_ = f.Truncate(from)
		}
	}
	return err
}

// FillHoles takes, if it can, the disk space that a sparse copy of a file lacks.
func (f *File) FillHoles(size int64) { fillHoles(f.os, size) }

// Zero writes zeros from one offset up to another.
func (f *File) Zero(from, to int64) error {
	return change(OpWrite, f.Name(), func() error { return writeZeros(f.os, from, to) })
}

// zeros is no longer than this because the kernel may cache, and then sync, as
// much as one write as a unit.
var zeros [ViewAlignment]byte

func writeZeros(f *os.File, from, to int64) error {
	for ; from < to; from += int64(len(zeros)) {
		if _, err := f.WriteAt(zeros[:min(to-from, int64(len(zeros)))], from); err != nil {
			return err
		}
	}
	return nil
}

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	return change(OpTruncate, f.Name(), func() error { return f.os.Truncate(size) })
}

// Sync makes the file's content and size durable. Once it has failed, it always does.
func (f *File) Sync() error { return f.wait(OpSync, func() error { return syncData(f.os) }) }

// StartWriteBack has the system start writing a range to the disk, so that a
// later Sync has less to wait for.
func (f *File) StartWriteBack(from, to int64) { startWriteBack(f.os, from, to) }

// AwaitWriteBack waits for what StartWriteBack began. It makes nothing durable,
// but fails as Sync does.
func (f *File) AwaitWriteBack(from, to int64) error {
	return f.wait(OpWriteBack, func() error { return awaitWriteBack(f.os, from, to) })
}

func (f *File) wait(op Op, do func() error) error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	if f.syncErr == nil {
		f.syncErr = change(op, f.Name(), do)
	}
	return f.syncErr
}

// Uncache drops the cached pages of a range that are clean and not mapped. The
// system caches a range in units as large as the writes that brought it in, so
// this comes between two uses that write in different sizes.
func (f *File) Uncache(from, to int64) { uncache(f.os, from, to) }

// CheckLinked fails if the file has lost its last name, so that nothing could
// open it again.
func (f *File) CheckLinked() error {
	if linked, err := isLinked(f.os); linked || err != nil {
		return err
	}
	return fmt.Errorf("bbtree: %s was removed or replaced while open, and its writes cannot be opened again: %w", f.Name(), fs.ErrNotExist)
}

// Close closes the file.
func (f *File) Close() error { return f.os.Close() }

// SyncName makes the creation of the file at path durable. It passes over a
// directory that may not be read, or cannot be synced, as some shared folders cannot.
func SyncName(path string) error {
	err := change(OpSyncDir, path, func() error { return syncDir(filepath.Dir(path)) })
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// Remove removes the file at path.
func Remove(path string) error {
	return change(OpRemove, path, func() error { return os.Remove(path) })
}

// Lock takes the file's lock without waiting: alone, or shared with other
// readers. The lock lasts until Unlock or the end of the process.
func (f *File) Lock(exclusive bool) error {
	switch err := lock(f.os, exclusive); {
	case errors.Is(err, errHeld):
		return fmt.Errorf("%w: %s is in use", fault.ErrLocked, f.Name())
	case err != nil:
		return &fs.PathError{Op: "lock", Path: f.Name(), Err: err}
	}
	return nil
}

// Unlock releases the lock. Closing is not enough: a mapping, or a child
// process about to start, may still hold the open file.
func (f *File) Unlock() error { return unlock(f.os) }
