package store_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/disk"
)

// These tests check that a program learns of what goes wrong with its file.

// failing makes one kind of change to a store's file fail while the result is set.
func failing(t *testing.T, path string, failed disk.Op, err error) *atomic.Bool {
	on := new(atomic.Bool)
	t.Cleanup(disk.Intercept(filepath.Dir(path), func(op disk.Op, _ string, do func() error) error {
		if op == failed && on.Load() {
			return err
		}
		return do()
	}))
	return on
}

func TestFailedCheckpointIsReportedUntilOneSucceeds(t *testing.T) {
	skipIfShort(t)
	synctest.Test(t, func(t *testing.T) {
		path, reports := tempPath(t), make(chan error, 100)
		broken := failing(t, path, disk.OpWrite, syscall.EIO)
		m := open[int, int](t, path, bbtree.OnError(func(err error) { reports <- err }))
		fill(t, m, 0, 280_000) // enough for an idle store to save
		check(t, m.Store().Err())

		broken.Store(true)
		time.Sleep(time.Minute)
		if wantError(t, m.Store().Err(), syscall.EIO); len(reports) != 1 {
			t.Fatalf("a minute of failures gave %d reports", len(reports))
		}
		wantError(t, <-reports, syscall.EIO)
		wantError(t, m.Store().Checkpoint(), syscall.EIO)
		wantRange(t, open[int, int](t, crashCopy(t, path)), 0, 280_000)

		broken.Store(false)
		time.Sleep(2 * time.Second)
		if check(t, m.Store().Err()); m.Stats().UnsavedBytes > 0 || len(reports) > 0 {
			t.Errorf("with the disk back, there are %d reports and %+v", len(reports), m.Stats())
		}
		check(t, m.Close())
		wantError(t, m.Store().Err(), bbtree.ErrClosed)
		wantError(t, m.Store().Checkpoint(), bbtree.ErrClosed)
	})
}

func TestOnErrorMayCloseTheStore(t *testing.T) {
	mustEnd(t)
	path, opened, closed := tempPath(t), make(chan *numbers, 1), make(chan error, 2)
	broken := failing(t, path, disk.OpSync, syscall.EIO)
	m := open[int, int](t, path, bbtree.SyncEvery(time.Millisecond), bbtree.OnError(func(error) {
		m := <-opened
		opened <- m
		closed <- m.Close()
	}))
	opened <- m
	fill(t, m, 0, 1)
	broken.Store(true)
	_ = m.Set(1, 1) // it fails if a sync has failed first
	wantError(t, <-closed, syscall.EIO)
}

func TestDirectoryThatCannotBeSynced(t *testing.T) {
	path := tempPath(t)
	failing(t, path, disk.OpSyncDir, syscall.EINVAL).Store(true)
	m := open[int, int](t, path)
	fill(t, m, 0, 10)
	check(t, m.Sync(), m.Close())
	wantRange(t, open[int, int](t, path), 0, 10)
}

func TestOnlyFilesHaveAStore(t *testing.T) {
	inMemory := bbtree.New[int, int]()
	defer inMemory.Close()
	if fill(t, inMemory, 0, 10); inMemory.Store() != nil || inMemory.Stats().FileBytes != 0 {
		t.Errorf("a memory map has the store %v, and %+v", inMemory.Store(), inMemory.Stats())
	}
	path := tempPath(t)
	m := open[int, int](t, path)
	fill(t, must(bbtree.OpenMap[int, int](m.Store(), "other")), 0, 10)
	check(t, m.Store().Close())
	wantError(t, m.Set(1, 1), bbtree.ErrClosed)
	s := openStore(t, path, bbtree.ReadOnly())
	wantRange(t, must(bbtree.OpenMap[int, int](s, "other")), 0, 10)
	check(t, s.Err())
	wantError(t, s.Checkpoint(), bbtree.ErrReadOnly)
}

func skipUnlessOpenFilesCanBeRenamed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file keeps its name")
	}
}

func TestFileReplacedWhileOpen(t *testing.T) {
	skipUnlessOpenFilesCanBeRenamed(t)
	path, other := tempPath(t), tempPath(t)
	old, replacement := open[int, int](t, path), open[int, int](t, other)
	fill(t, old, 100, 200)
	fill(t, replacement, 0, 10)
	check(t, replacement.Close(), os.Rename(other, path))

	fresh := open[int, int](t, path)
	fill(t, fresh, 10, 20)
	fill(t, old, 200, 300)
	fill(t, fresh, 20, 30)
	check(t, fresh.Sync())
	wantError(t, old.Sync(), fs.ErrNotExist)
	wantError(t, old.Store().Checkpoint(), fs.ErrNotExist)
	wantRange(t, old, 100, 300)
	wantError(t, old.Close(), fs.ErrNotExist)

	wantRange(t, open[int, int](t, crashCopy(t, path)), 0, 30)
	check(t, fresh.Close())
	wantRange(t, open[int, int](t, path), 0, 30)
}

func TestFileRemovedWhileOpen(t *testing.T) {
	skipUnlessOpenFilesCanBeRenamed(t)
	synctest.Test(t, func(t *testing.T) {
		path, always, reports := tempPath(t), tempPath(t), make(chan error, 10)
		m := open[int, int](t, path, bbtree.OnError(func(err error) { reports <- err }))
		synced := open[int, int](t, always, bbtree.SyncAlways())
		check(t, m.Set(1, 1), synced.Set(1, 1), os.Remove(path), os.Remove(always))
		wantError(t, <-reports, fs.ErrNotExist)
		for _, err := range []error{m.Store().Err(), m.Close(), synced.Set(2, 2), synced.Close()} {
			wantError(t, err, fs.ErrNotExist)
		}
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the file is back: %v", err)
		}
	})
}

// A file that is mounted alone into a container is in the same position.
func TestFileMovedWhileOpenNeedsNothingElse(t *testing.T) {
	skipUnlessOpenFilesCanBeRenamed(t)
	path, moved := tempPath(t), tempPath(t)
	m := open[int, int](t, path)
	fill(t, m, 0, 10)
	check(t, os.Rename(path, moved), os.RemoveAll(filepath.Dir(path)))
	fill(t, m, 10, 50_000)
	check(t, m.Sync())
	wantError(t, errorOf(bbtree.Open[int, int](moved)), bbtree.ErrLocked)
	wantRange(t, open[int, int](t, crashCopy(t, moved)), 0, 50_000)
	check(t, m.Close())
	wantRange(t, open[int, int](t, moved), 0, 50_000)
}
