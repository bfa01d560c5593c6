package bbtree_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

func TestClosedSnapshotStaysClosedBesideTheNext(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		first, seen := m.snapshot(), 0
		span, cursor := first.Span(), first.Cursor()
		cursor.First()
		var next *bbtree.Snapshot[int, int]
		expectError(t, "the loop", panicOf(func() {
			for range first.All() {
				seen++
				must(first.Close())
				next = m.snapshot()
			}
		}), bbtree.ErrClosed)
		expect(t, "entries seen", seen, 1)
		must(first.Close())
		for name, read := range map[string]func(){
			"Get": func() { first.Get(1) }, "Count": func() { span.Count() }, "Next": func() { cursor.Next() },
		} {
			expectError(t, name, panicOf(read), bbtree.ErrClosed)
		}
		m.clear()
		expect(t, "entries of the next", len(keysOf(next.All())), 1000)
		must(next.Close())
		expect(t, "bytes", m.Stats().UsedBytes, 0)
	})
}

func TestClosedSnapshotCostsTheMapNothing(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		must(m.snapshot().Close())
		expect(t, "snapshots", m.Stats().Snapshots, 0)
		must(m.snapshot().Close())
		m.clear()
		empty := m.snapshot()
		expect(t, "entries", empty.Len(), 0)
		must(empty.Close())
		expect(t, "bytes", m.Stats().UsedBytes, 0)
	})
}

func TestClosedSnapshotDoesNotKeepAForgottenOne(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		closed := m.snapshot()
		must(closed.Close())
		m.snapshot()
		m.clear()
		collectUntil(t, "the snapshot", func() bool { return m.Stats().UsedBytes == 0 })
		runtime.KeepAlive(closed)
	})
}

func TestSnapshotsOfAnUnchangedMapCloseOneByOne(t *testing.T) {
	for _, writeFirst := range []bool{false, true} {
		eachFace(t, func(t *testing.T, m face[int, int]) {
			fill(m, 1000)
			first, second, third := m.snapshot(), m.snapshot(), m.snapshot()
			if writeFirst {
				m.clear()
			}
			seen := 0
			for range second.All() {
				must(first.Close())
				seen++
			}
			expect(t, "entries seen while another closed", seen, 1000)
			expectError(t, "Get", panicOf(func() { first.Get(1) }), bbtree.ErrClosed)
			expect(t, "snapshots", m.Stats().Snapshots, 2)
			m.clear()
			must(second.Close())
			expect(t, "snapshots", m.Stats().Snapshots, 1)
			expect(t, "entries of the last", len(keysOf(third.All())), 1000)
			must(third.Close())
			expect(t, "snapshots and bytes", m.Stats().Snapshots+m.Stats().UsedBytes, 0)
		})
	}
}

func TestSnapshotsForgottenTogetherAreReleased(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		m.snapshot()
		m.snapshot()
		kept := m.snapshot()
		m.clear()
		collectForgotten(t)
		expect(t, "entries", len(keysOf(kept.All())), 1000)
		must(kept.Close())
		collectUntil(t, "the snapshots", func() bool { return m.Stats().Snapshots == 0 && m.Stats().UsedBytes == 0 })
		runtime.KeepAlive(kept)
	})
}

func TestStatsFromAnotherGoroutineLeavesSnapshotsAlone(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 10)
		old := m.snapshot()
		fill(m, 20)
		var stop atomic.Bool
		var reader sync.WaitGroup
		defer reader.Wait()
		defer stop.Store(true)
		reader.Go(func() {
			for !stop.Load() {
				old.Stats()
				runtime.Gosched()
			}
		})
		for range 20_000 {
			first, second := m.snapshot(), m.snapshot()
			must(first.Close())
			if open := second.Stats().Snapshots; open != 2 {
				t.Fatalf("%d snapshots are open, want 2", open)
			}
			must(second.Close())
		}
	})
}

func TestSnapshotsTakenTogetherSeeEveryEarlierWrite(t *testing.T) {
	m := bbtree.New[int, int]()
	defer m.Close()
	var users sync.WaitGroup
	for user := range 4 {
		users.Go(func() {
			for i := range 5000 {
				if i%8 == 0 {
					must(m.Set(user, i/8))
				}
				s := m.Snapshot()
				if got, _ := s.Get(user); got != i/8 {
					t.Errorf("a snapshot has %d after %d was set", got, i/8)
				}
				must(s.Close())
			}
		})
	}
	users.Wait()
	if stats := m.Stats(); stats.Snapshots != 0 || stats.UsedBytes != 1024 {
		t.Errorf("the map is left with %+v", stats)
	}
}
