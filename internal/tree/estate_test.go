package tree

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// A snapshotted tree has a leaf for every few keys, and the snapshots that are open.
type snapshotted struct {
	*Tree
	open []*Tree
}

const keysPerLeaf = 6

func newSnapshotted(t *testing.T, leaves int) *snapshotted {
	a := arena.New()
	t.Cleanup(func() { a.Close() })
	tree, err := New(Config{Arena: a, Layout: page.LayoutFor(8, 128), Shared: true})
	if err != nil {
		t.Fatal(err)
	}
	s := &snapshotted{Tree: tree}
	for key := range leaves * keysPerLeaf {
		s.set(t, key)
	}
	return s
}

func (s *snapshotted) set(t *testing.T, key int) {
	if err := s.put(binary.BigEndian.AppendUint64(nil, uint64(key)), make([]byte, 128)); err != nil {
		t.Fatal(err)
	}
}

func (s *snapshotted) snapshotThenWrite(t *testing.T, leaf int) {
	snapshot, err := s.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	s.open = append(s.open, snapshot)
	s.set(t, leaf*keysPerLeaf)
}

func (s *snapshotted) closeOne(i int) {
	s.open[i].Close()
	s.open = slices.Delete(s.open, i, i+1)
}

func TestSlotsInUseAreExactlyThoseSeen(t *testing.T) {
	const leaves = 100
	s, random := newSnapshotted(t, leaves), rand.New(rand.NewPCG(1, 1))
	for step := range 1200 {
		switch count := len(s.open); {
		case count == 0 || random.IntN(4) > step/100%2*2:
			s.snapshotThenWrite(t, random.IntN(leaves))
		case random.IntN(2) == 0:
			s.closeOne(count - 1)
		default:
			s.closeOne(random.IntN(count))
		}
		seen := make(map[arena.Slot]bool)
		for _, tree := range append([]*Tree{s.Tree}, s.open...) {
			for slot := range tree.SlotsBornAfter(0) {
				seen[slot] = true
			}
		}
		if used := s.Stats().Slots; used != int64(len(seen)) {
			t.Fatalf("step %d: %d slots are in use, and %d are seen", step, used, len(seen))
		}
	}
}

func TestClosingFromTheNewestRelinksEachSlotAFewTimes(t *testing.T) {
	const leaves = 500
	s := newSnapshotted(t, leaves)
	for leaf := range leaves {
		s.snapshotThenWrite(t, leaf)
	}
	links, relinked := make([]uint32, s.Stats().Slots+1), 0
	for len(s.open) > 0 {
		s.closeOne(len(s.open) - 1)
		for slot := range links {
			if link := s.node(arena.Slot(slot)).Link; link != links[slot] {
				links[slot] = link
				relinked++
			}
		}
	}
	if relinked > 10*len(links) {
		t.Errorf("%d slots were relinked %d times", len(links), relinked)
	}
}
