// Package disk is the one way by which a store and its log change files.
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

	"github.com/offheap-go/bbtree/internal/fault"
)

// An Op is a kind of change to the disk.
type Op string

// The changes.
const (
	OpCreate   Op = "create"
	OpWrite    Op = "write"
	OpTruncate Op = "truncate"
	OpSync     Op = "sync"
	OpSyncDir  Op = "sync directory"
	OpRemove   Op = "remove"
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
type File struct{ os *os.File }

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
	return &File{f}, nil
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

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	return change(OpTruncate, f.Name(), func() error { return f.os.Truncate(size) })
}

// Sync makes the file's content and size durable.
func (f *File) Sync() error { return change(OpSync, f.Name(), f.os.Sync) }

// Close closes the file.
func (f *File) Close() error { return f.os.Close() }

// SyncName makes the creation or removal of the file at path durable.
func SyncName(path string) error {
	return change(OpSyncDir, path, func() error { return syncDir(filepath.Dir(path)) })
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
