package bbtree_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

func TestLoopEndsAtOnceWithItsHandle(t *testing.T) {
	t.Run("in place", func(t *testing.T) { loopEndsAtOnceWithItsHandle(t, 1) })
	t.Run("decoded", func(t *testing.T) { loopEndsAtOnceWithItsHandle(t, "v") })
}

func loopEndsAtOnceWithItsHandle[V any](t *testing.T, value V) {
	for _, end := range []string{"Drop", "Close", "Close of a snapshot"} {
		store, err := bbtree.OpenStore(filepath.Join(t.TempDir(), "store"))
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		m, err := bbtree.OpenMap[int, V](store, "m")
		for k := 0; k < 10 && err == nil; k++ {
			err = m.Set(k, value)
		}
		if err != nil {
			t.Fatal(err)
		}
		entries, stop := m.All(), m.Close
		switch end {
		case "Drop":
			stop = func() error { return store.Drop("m") }
		case "Close of a snapshot":
			part := m.SnapshotIn(store.Snapshot())
			entries, stop = part.All(), part.Close
		}
		steps := 0
		func() {
			defer func() { err, _ = recover().(error) }()
			for range entries {
				if steps++; steps == 2 && stop() != nil {
					return
				}
			}
		}()
		if steps != 2 || !errors.Is(err, bbtree.ErrClosed) {
			t.Errorf("after %s at step 2, the loop ended at step %d with %v", end, steps, err)
		}
	}
}
