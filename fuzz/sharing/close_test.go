//go:build yields

package sharing

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/tree"
)

// Close moves nodes down the file, into the places of others that it has moved.
// Readers stop on their way before it starts, and some go on at each of its syncs.
func TestGetIsOvertakenByClose(t *testing.T) {
	const keys, readers = 2000, 600
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m, err := bbtree.Open[string, []byte](filepath.Join(dir, "map.bbt"), bbtree.SyncEvery(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	key := func(k int) string { return fmt.Sprintf("%05d%0150d", k, 0) }
	set := func(k int) { err = errors.Join(err, m.Set(key(k), make([]byte, 900))) }
	for k := range keys + keys/2 {
		set((k + keys) % (keys + keys/2))
	}
	// This leaves the root at the end of the file, and leaves far from their values.
	_, deleteErr := m.DeleteRange(m.Range(key(keys), key(2*keys)))
	err = errors.Join(err, m.Store().Checkpoint())
	defer m.Snapshot().Close()
	for k := range keys {
		set(k * 7919 % keys)
	}
	defer m.Snapshot().Close()
	set(0)
	// After the checkpoint, only the readers yield.
	if err := errors.Join(err, deleteErr, m.Store().Checkpoint()); err != nil {
		t.Fatal(err)
	}

	var stopping struct {
		sync.Mutex
		yields int // left to the reader that is starting
		stop   func()
	}
	defer tree.OnYield(func() {
		stopping.Lock()
		stopping.yields--
		now, stop := stopping.yields == 0, stopping.stop
		stopping.Unlock()
		if now {
			stop()
		}
		runtime.Gosched()
	})()
	var stopped []func() // each lets a reader finish
	for i := range readers {
		begun, resume, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
		stopping.Lock()
		stopping.yields = 1 + i%5
		stopping.stop = func() {
			close(begun)
			<-resume
		}
		stopping.Unlock()
		go func() {
			defer close(done)
			defer func() {
				if r := recover(); r != nil && !errors.Is(r.(error), bbtree.ErrClosed) {
					t.Error(r)
				}
			}()
			if v, ok := m.Get(key(i * keys / readers)); !ok || len(v) != 900 {
				t.Errorf("key %d gave %d bytes, %t", i*keys/readers, len(v), ok)
			}
		}()
		<-begun
		stopped = append(stopped, func() {
			close(resume)
			<-done
		})
	}

	finish := func(count int) {
		for ; count > 0 && len(stopped) > 0; count-- {
			next := count * 7 % len(stopped)
			stopped[next]()
			stopped = append(stopped[:next], stopped[next+1:]...)
		}
	}
	defer disk.Intercept(dir, func(op disk.Op, _ string, do func() error) error {
		if op == disk.OpSync {
			finish(readers / 10)
		}
		return do()
	})()
	if err := m.Close(); err != nil {
		t.Error(err)
	}
	finish(readers)
}
