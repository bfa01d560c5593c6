package store_test

import (
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// These tests check that calls end, and count the checkpoints and syncs that they take.

// mustEnd stops the program if the test hangs, sooner than the test runner would.
func mustEnd(t *testing.T) {
	watchdog := time.AfterFunc(2*time.Minute, func() {
		debug.SetTraceback("all")
		panic(t.Name() + " has not ended")
	})
	t.Cleanup(func() { watchdog.Stop() })
}

// skipIfShort is for a test that writes much, from one goroutine, and so learns
// nothing from an emulator or the race detector.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes too much for a short run")
	}
}

// untilFull calls write with 0, 1 and so on until it is refused, and returns the
// refused number and the error.
func untilFull(t *testing.T, write func(i int) error) (int, error) {
	t.Helper()
	for i := 0; ; i++ {
		if err := write(i); err != nil {
			wantError(t, err, bbtree.ErrFull)
			return i, err
		}
	}
}

func TestLargeWritesAtTheLimitAreRefused(t *testing.T) {
	mustEnd(t)
	for name, write := range map[string]func(m *bbtree.Map[int, []byte], i int) error{
		"a staged value": func(m *bbtree.Map[int, []byte], i int) error { return m.Set(i, make([]byte, 16<<10+1)) },
		"a batch": func(m *bbtree.Map[int, []byte], i int) error {
			var batch bbtree.Batch
			for k := range 1000 {
				m.SetIn(&batch, i*1000+k, make([]byte, 8))
			}
			return m.Commit(&batch)
		},
	} {
		m := open[int, []byte](t, tempPath(t), bbtree.WithLimit(1<<20))
		refused, _ := untilFull(t, func(i int) error { return write(m, i) })
		if s := m.Stats(); refused < 10 || s.Checkpoints > 0 {
			t.Errorf("%s: write %d was refused, with %+v", name, refused, s)
		}
		check(t, m.Check(), m.Close())
	}
}

func TestWritesWithNoMemoryAreRefused(t *testing.T) {
	skipIfShort(t)
	mustEnd(t)
	for _, size := range []int{100, 20_000, 3 << 20} {
		path, value := tempPath(t), make([]byte, size)
		m := open[int, []byte](t, path)
		check(t, m.Set(0, value), m.Store().Checkpoint())
		restore := osmem.FailMaps(syscall.ENOMEM)
		stored, err := untilFull(t, func(i int) error { return m.Set(i, value) })
		wantError(t, err, syscall.ENOMEM)
		check(t, m.Close())
		restore()
		if m = open[int, []byte](t, path); m.Len() != stored {
			t.Errorf("%d values of %d bytes are there, of %d", m.Len(), size, stored)
		}
	}
}

func TestRefusalDoesNotWaitForABusyWriter(t *testing.T) {
	mustEnd(t)
	m := open[int, int](t, tempPath(t), bbtree.WithLimit(1<<20))
	refused, _ := untilFull(t, func(i int) error { return m.Set(i, i) })
	var stop atomic.Bool
	var busy sync.WaitGroup
	busy.Go(func() {
		for i := 0; !stop.Load(); i++ {
			if err := m.Set(0, i); err != nil {
				t.Error(err)
				return
			}
		}
	})
	const tries = 2000
	slowed := 0
	for range tries {
		before := m.Stats().Checkpoints
		if err := m.Set(refused, 0); !errors.Is(err, bbtree.ErrFull) {
			t.Errorf("Set: %v", err)
			break
		}
		if m.Stats().Checkpoints > before {
			slowed++
		}
	}
	stop.Store(true)
	if busy.Wait(); slowed > tries/10 {
		t.Errorf("%d of %d refusals came with a checkpoint", slowed, tries)
	}
}

func TestFullCacheNeedsFewCheckpoints(t *testing.T) {
	skipIfShort(t)
	mustEnd(t)
	m, value := open[int, []byte](t, tempPath(t), bbtree.WithLimit(1<<20)), make([]byte, 200)
	oldest := 0
	for i := range 60_000 {
		for errors.Is(m.Set(i, value), bbtree.ErrFull) {
			must(m.Delete(oldest))
			oldest++
		}
	}
	if s := m.Stats(); s.Checkpoints > 3 || int(s.Entries) != 60_000-oldest || s.Entries < 3000 {
		t.Errorf("after %d evictions: %+v", oldest, s)
	}
}

func TestBulkCallsSyncOnce(t *testing.T) {
	const count = 20_000
	path, keys := tempPath(t), make([]int, count)
	for i := range keys {
		keys[i] = i
	}
	m := open[int, int](t, path, bbtree.SyncAlways())
	for _, call := range []struct {
		name string
		do   func() error
		left int
	}{
		{"SetMany", func() error { return errorOf(m.SetMany(keys, keys)) }, count},
		{"DeleteRange", func() error { return errorOf(m.DeleteRange(m.Range(0, count))) }, 0},
		{"Insert", func() error { return m.Insert(slices.All(keys)) }, count},
		{"DeleteFunc", func() error { return errorOf(m.DeleteFunc(func(k, _ int) bool { return k%2 == 0 })) }, count / 2},
	} {
		before := m.Stats().Syncs
		check(t, call.do())
		// Under SyncAlways, a record reaches the file only with its sync.
		copied := open[int, int](t, crashCopy(t, path), bbtree.ReadOnly())
		if syncs := m.Stats().Syncs - before; syncs != 1 || copied.Len() != call.left {
			t.Errorf("%s synced %d times, and left %d entries in the file", call.name, syncs, copied.Len())
		}
	}
}
