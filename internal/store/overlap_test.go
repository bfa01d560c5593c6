package store_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// These tests make something happen at one step of a checkpoint.

// atWriteIn has the next write that the named function makes call what the result
// points to, and fail if that does.
func atWriteIn(t *testing.T, path, function string) *atomic.Pointer[func() error] {
	hook := new(atomic.Pointer[func() error])
	t.Cleanup(disk.Intercept(filepath.Dir(path), func(op disk.Op, _ string, do func() error) error {
		if op != disk.OpWrite || hook.Load() == nil || !bytes.Contains(debug.Stack(), []byte(function)) {
			return do()
		}
		if err := (*hook.Swap(nil))(); err != nil {
			return err
		}
		return do()
	}))
	return hook
}

func TestLogIsNotBlankedWithTheFreeSlots(t *testing.T) {
	if !osmem.ReleaseShowsFile {
		t.Skip("this system hands no pages back")
	}
	// Little data in a long file, so that the log borrows parts of zones.
	path := tempPath(t)
	hook, m := atWriteIn(t, path, "blankFreeSlots"), open[int, []byte](t, path)
	for k := range 1000 {
		check(t, m.Set(k, make([]byte, 10_000)))
	}
	check(t, m.Close())
	m = open[int, []byte](t, path)
	must(m.DeleteFunc(func(k int, _ []byte) bool { return k >= 140 && k%100 > 0 }))
	check(t, m.Store().Checkpoint())

	var last []byte
	write := func(round int) (err error) {
		for i := 0; i < 7000 && err == nil; i++ {
			last = fmt.Appendf(nil, "%0100d%0100d", round, i)
			err = m.Set(-1, last)
		}
		return err
	}
	overlaps := 0
	for round := range 4 {
		check(t, write(-round))
		written := make(chan error, 1)
		hook.Store(new(func() error {
			go func() { written <- write(round) }()
			time.Sleep(100 * time.Millisecond) // the writer must not need to end first
			return nil
		}))
		if check(t, m.Store().Checkpoint()); hook.Swap(nil) == nil {
			check(t, <-written)
			overlaps++
		}
		if got := must2(open[int, []byte](t, crashCopy(t, path)).Get(-1)); !bytes.Equal(got, last) {
			t.Fatalf("round %d: the last write is lost", round)
		}
	}
	if overlaps == 0 {
		t.Error("no checkpoint had slots to blank")
	}
}

// A large restore saves its slots, and checkpoints, ahead of the checkpoint that links them.
func TestRestoreThatFailsAtItsLastStep(t *testing.T) {
	skipIfShort(t)
	source := bbtree.New[int, int]()
	defer source.Close()
	fill(t, source, 0, 600_000)
	stream, path := streamOf(t, source.Snapshot()), tempPath(t)
	hook, m := atWriteIn(t, path, "writeStaged"), open[int, int](t, path)
	fill(t, m, 0, 10)
	var failLast func() error
	failLast = func() error {
		if m.Stats().Checkpoints == 0 {
			hook.Store(&failLast)
			return nil
		}
		return syscall.EIO
	}
	hook.Store(&failLast)
	wantError(t, m.Restore(bytes.NewReader(stream)), syscall.EIO)
	wantRange(t, m, 0, 10)
	check(t, m.Restore(bytes.NewReader(stream)))
	wantRange(t, m, 0, 600_000)
}
