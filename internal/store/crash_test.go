package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/disk/disksim"
)

const fileName = "store.bbt"

func TestWorkloadMatchesItsModel(t *testing.T) {
	for seed := range uint64(scaled(1, 3, 40)) {
		w := newWorkload(filepath.Join(t.TempDir(), fileName), seed, tiny)
		for range 20 {
			check(t, w.run(200))
			if s := w.store; s != nil {
				if got, err := fingerprintOf(s); err != nil || got != w.model.fingerprint() {
					t.Fatalf("seed %d: the store differs from its model: %v", seed, err)
				}
				checkNoLeak(t, s)
			}
		}
		check(t, w.close())
		if got, err := fingerprintAt(w.path, Options{ReadOnly: true}); err != nil || got != w.model.fingerprint() {
			t.Fatalf("seed %d: the file differs from its model: %v", seed, err)
		}
	}
}

// checkNoLeak checks that after a checkpoint, every slot in use is in the file's trees.
func checkNoLeak(t *testing.T, s *Store) {
	t.Helper()
	check(t, s.Checkpoint())
	s.saving.Lock()
	defer s.saving.Unlock()
	c := must(LoadCheckpoint(s.file, s.committed))
	defer c.Close()
	must(c.Verify())
	if used, live := s.image.Stats().UsedBytes, c.image.Stats().UsedBytes; used != live || s.image.Usage().Unsaved != 0 {
		t.Fatalf("%d bytes in use, %d of them unsaved, and %d in the file", used, s.image.Usage().Unsaved, live)
	}
}

// A cutter cuts the power before changes to the disk, and opens what is left.
type cutter struct {
	t       *testing.T
	random  *rand.Rand
	scratch string
	images  int
}

// cut checks that an image opens to one of the allowed states. Some images have
// the power cut again, at each step of their recovery.
func (c *cutter) cut(d *disksim.Disk, allowed func() []fingerprint, depth int) error {
	image := must(d.PowerCut(c.random))
	states := allowed()
	dir := filepath.Join(c.scratch, fmt.Sprint(depth))
	if err := image.Write(dir); err != nil {
		return err
	}
	again := depth == 0 && c.random.IntN(16) == 0
	nested := must(disksim.Watch(dir, func(d *disksim.Disk, _ disk.Op, _ string) error {
		if !again {
			return nil
		}
		return c.cut(d, func() []fingerprint { return states }, depth+1)
	}))
	defer nested.Stop()
	c.images++
	got, err := fingerprintAt(filepath.Join(dir, fileName), Options{})
	if err == nil && !slices.Contains(states, got) {
		err = errors.New("its content is no state of the history since the last sync")
	}
	if err != nil {
		c.t.Errorf("crash image %d: %v", c.images, err)
	}
	return err
}

func TestPowerCuts(t *testing.T) {
	c := cutter{t: t, random: rand.New(rand.NewPCG(1, 2)), scratch: t.TempDir()}
	var backup []byte
	var backed content
	for seed := uint64(0); seed < 2 || c.images < scaled(0, 0, 12_000); seed++ {
		dir, options := t.TempDir(), tiny
		options.SyncAlways = seed%4 == 3
		w := newWorkload(filepath.Join(dir, fileName), seed, options)
		w.backup, w.backed = backup, backed
		d := must(disksim.Watch(dir, func(d *disksim.Disk, op disk.Op, _ string) error {
			if op == disk.OpWrite && c.random.IntN(16) > 0 {
				return nil // the next sync's images cover these too
			}
			synced := w.syncedState()
			return c.cut(d, func() []fingerprint { return w.since(synced) }, 0)
		}))
		err := errors.Join(w.run(scaled(300, 500, 1500)), w.close())
		d.Stop()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		backup, backed = w.backup, w.backed
	}
	t.Logf("%d crash images", c.images)
}

func (w *workload) syncedState() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.synced
}

// TestFailingDisk fails each change to the disk in turn: once, or from then on.
func TestFailingDisk(t *testing.T) {
	const steps = 450
	failures, stride := 0, scaled(23, 3, 1)
	for seed := range uint64(scaled(1, 1, 6)) {
		for target, reached := 0, true; reached; target += stride {
			for _, cause := range []error{syscall.ENOSPC, syscall.EIO} {
				lasting := errors.Is(cause, syscall.ENOSPC) == (seed%2 == 0)
				if reached = failOnce(t, seed, steps, target, cause, lasting); reached {
					failures++
				}
			}
		}
	}
	t.Logf("%d failures injected", failures)
}

func TestSyncThatFailsDuringCloseIsReported(t *testing.T) {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	s := must(Open(filepath.Join(dir, fileName), Options{}))
	check(t, put(must(s.OpenMap("m", wordsType, false)), word(1), word(1)))
	closed := make(chan error, 1)
	var once sync.Once
	defer disk.Intercept(dir, func(op disk.Op, path string, do func() error) error {
		if op == disk.OpSync && path == s.file.Name() {
			once.Do(func() {
				go func() { closed <- s.Close() }()
				for s.log.Err() == nil {
					runtime.Gosched()
				}
				do = func() error { return syscall.EIO }
			})
		}
		return do()
	})()
	for _, err := range []error{s.Checkpoint(), <-closed} {
		if !errors.Is(err, syscall.EIO) {
			t.Errorf("got %v, want EIO", err)
		}
	}
}

// A write that the log then refuses may have copied nodes of a file that is still clean.
func TestCloseSparesTheNodesThatARefusedWriteCopied(t *testing.T) {
	dir, crashed, scratch := t.TempDir(), must(filepath.EvalSymlinks(t.TempDir())), t.TempDir()
	for _, first := range []uint64{0, 2500} {
		s := must(Open(filepath.Join(dir, fileName), Options{}))
		m := must(s.OpenMap("m", wordsType, false))
		for k := first; k < 5000; k++ {
			check(t, put(m, word(k), word(first)))
		}
		check(t, must(disksim.Read(dir)).Write(crashed))
		check(t, s.Close())
	}
	s := must(Open(filepath.Join(crashed, fileName), Options{})) // recovery leaves holes to compact
	m, want := must(s.OpenMap("m", wordsType, false)), contentOf(s).fingerprint()

	var second sync.WaitGroup
	var once sync.Once
	stop := disk.Intercept(crashed, func(disk.Op, string, func() error) error {
		once.Do(func() { // while the first writer is creating the log
			second.Go(func() { _ = put(m, word(0), word(1)) })
			for s.image.Usage().Unsaved == 0 {
				runtime.Gosched()
			}
		})
		return syscall.ENOSPC
	})
	if err := put(m, word(0), word(1)); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v, want ENOSPC", err)
	}
	second.Wait()
	stop()

	defer disk.Intercept(crashed, func(op disk.Op, _ string, do func() error) error {
		check(t, must(disksim.Read(crashed)).Write(scratch))
		if got, err := fingerprintAt(filepath.Join(scratch, fileName), Options{ReadOnly: true}); err != nil || got != want {
			t.Errorf("a kill before a %s of Close loses data: %v", op, err)
		}
		return do()
	})()
	check(t, s.Close())
}

func failOnce(t *testing.T, seed uint64, steps, target int, cause error, lasting bool) (reached bool) {
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	w := newWorkload(filepath.Join(dir, fileName), seed, tiny)
	changes, syncFailed := 0, false
	d := must(disksim.Watch(dir, func(_ *disksim.Disk, op disk.Op, _ string) error {
		if changes++; changes == target+1 || lasting && changes > target {
			syncFailed = syncFailed || op == disk.OpSync
			return cause
		}
		return nil
	}))
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("seed %d, %v at change %d: %s", seed, cause, target, fmt.Sprintf(format, args...))
	}
	// After the first error the work goes on, as far as the store lets it.
	for range 2 {
		if err := w.run(steps); err == nil {
			break
		} else if !errors.Is(err, cause) {
			fail("the error is %v", err)
		}
		if w.store == nil || w.store.log.Err() != nil {
			break
		}
		if w.model = contentOf(w.store); !slices.Contains(w.since(w.returned), w.model.fingerprint()) {
			fail("the failed change left a state that is not in the history")
		}
		w.history = append(w.history, w.model.fingerprint())
		w.returned = len(w.history) - 1
	}
	states := w.since(w.returned)
	if w.store != nil && !slices.Contains(states, contentOf(w.store).fingerprint()) {
		fail("reads do not go on")
	}
	stillOpen := w.store != nil
	err := w.close()
	d.Stop()
	if stillOpen && syncFailed && !errors.Is(err, cause) {
		fail("after a failed sync, Close returns %v", err)
	}

	// Neither closing nor a power cut may lose what had returned, or was synced.
	cut := must(d.PowerCut(rand.New(rand.NewPCG(seed, uint64(target)))))
	if got, err := fingerprintAt(w.path, Options{}); err != nil || !slices.Contains(states, got) {
		fail("a write that had returned is lost: %v", err)
	}
	check(t, cut.Write(dir))
	if got, err := fingerprintAt(w.path, Options{}); err != nil || !slices.Contains(w.since(w.synced), got) {
		fail("a synced write is lost: %v", err)
	}
	return changes > target
}
