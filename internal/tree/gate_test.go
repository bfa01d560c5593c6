package tree

import (
	"runtime"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

func TestStripesComeOnlyWhenWritersMeet(t *testing.T) {
	tree := newTree(t, slotted, true)
	for n := range uint64(100) {
		mustApply(t, tree, Change{Key: be64(n)})
	}
	if tree.stripes.Load() != nil {
		t.Fatal("a lone writer made stripes")
	}
	first := tree.enter()
	mustApply(t, tree, Change{Key: be64(100)})
	tree.leave(first, 0)
	mustApply(t, tree, Change{Key: be64(0), Remove: true})
	if tree.stripes.Load() == nil || tree.Len() != 100 {
		t.Errorf("after writers met, Len is %d and the stripes are %p", tree.Len(), tree.stripes.Load())
	}
}

func TestSnapshotWaitsForTheWritersInside(t *testing.T) {
	tree, taken := newTree(t, slotted, true), make(chan *Tree, 1)
	counter := tree.enter()
	go func() {
		s, _ := tree.Snapshot()
		taken <- s
	}()
	for !tree.shut.Load() && len(taken) == 0 {
		runtime.Gosched()
	}
	for range 100 {
		runtime.Gosched()
	}
	tree.leave(counter, 1)
	if s := <-taken; s.Len() != 1 {
		t.Error("the snapshot did not wait for an insert to be counted")
	}
}

func TestClearGivesWayAtTheGate(t *testing.T) {
	tree := newTree(t, slotted, true)
	for n := range uint64(2000) {
		mustApply(t, tree, Change{Key: be64(n)})
	}
	earlier, _ := tree.Snapshot()
	held := tree.Stats().Slots
	for n := range uint64(2000) {
		mustApply(t, tree, Change{Key: be64(2000 + n)})
	}
	tree.Pause()
	remains := tree.ReplacePaused(0, 0)
	tree.Resume()

	var releaser sync.WaitGroup
	tree.mu.Lock() // stops it at the first slot that the snapshot sees
	releaser.Go(remains.Release)
	for inside(tree.sum()) == 0 {
		runtime.Gosched()
	}
	releaser.Go(func() {
		for !tree.shut.Load() {
			runtime.Gosched()
		}
		tree.mu.Unlock()
	})
	tree.Pause()
	if tree.Stats().Slots <= held {
		t.Error("closing the gate waited for all the old entries to be freed")
	}
	later, _ := tree.SnapshotPaused()
	tree.Resume()
	releaser.Wait()

	if err := earlier.Check(); err != nil || earlier.Len() != 2000 || tree.Stats().Slots != held {
		t.Errorf("%d slots are left for a snapshot of %d, which has %d entries: %v", tree.Stats().Slots, held, earlier.Len(), err)
	}
	if _ = earlier.Close(); tree.Stats().Slots != 0 || later.Len() != 0 {
		t.Errorf("a snapshot of the cleared tree holds %d slots and %d entries", tree.Stats().Slots, later.Len())
	}
}

func TestSnapshotReadersIgnoreLatches(t *testing.T) {
	tree := newTree(t, page.LayoutFor(8, 8), true)
	want := map[string]string{}
	for n := range uint64(200) {
		mustApply(t, tree, Change{Key: be64(n), Value: be64(n)})
		want[string(be64(n))] = string(be64(n))
	}
	s, _ := tree.Snapshot()
	for slot := range tree.SlotsBornAfter(0) {
		if n := tree.node(slot); !n.Latch(n.Version()) {
			t.Fatalf("slot %d is latched already", slot)
		}
	}
	expectEntries(t, s, want)
}

// A version word that started again at 0 in a released page could come back to
// the value that a stalled reader holds.
func TestStalledReaderNeverValidatesAReleasedSlot(t *testing.T) {
	tree := newTree(t, slotted, true)
	mustApply(t, tree, Change{Key: be64(0), Value: make([]byte, 8<<20)})
	leaf, version, _ := tree.seek(entry.Gap{Side: entry.Start}, nil)
	if err := tree.Clear(); err != nil {
		t.Fatal(err)
	}
	for n := range uint64(100) {
		value := make([]byte, 8<<20>>min(n, 20))
		mustApply(t, tree, Change{Key: be64(0), Value: value})
		if tree.Valid(leaf, version) {
			t.Fatalf("write %d brought version %#x back", n, version)
		}
	}
	if now := leaf.Version(); now <= version {
		t.Errorf("the slot's version went from %#x to %#x", version, now)
	}
}
