package bbtree_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

func countTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestDeleteWhileLooping(t *testing.T) {
	const count = 10_000
	eachFace(t, func(t *testing.T, m face[int, int]) {
		for _, c := range []struct {
			backward    bool
			every, left int
		}{{false, 1, 0}, {true, 1, 0}, {false, 2, count / 2}} {
			fill(m, count)
			seq, want := m.All(), countTo(count)
			if c.backward {
				seq = m.Backward()
				slices.Reverse(want)
			}
			var seen []int
			for k := range seq {
				if seen = append(seen, k); k%c.every == 0 {
					m.delete(k)
				}
			}
			expectAll(t, "keys", seen, want...)
			expect(t, "Len", m.Len(), c.left)
		}
	})
}

func TestLoopSeesItsOwnWrites(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		m.set(0, 0)
		m.set(499, 0)
		var seen []int
		for k, v := range m.All() {
			expect(t, "value", v, k)
			if seen = append(seen, k); k == 300 {
				m.clear()
			}
			if k < 999 {
				m.set(k+1, k+1)
			}
		}
		expectAll(t, "keys", seen, countTo(1000)...)
	})
}

func TestWriteInsideALoopBesideAnotherWriter(t *testing.T) {
	m := sharedFace[int, int]()
	for k := 1; k <= 1000; k++ {
		m.set(k, k)
	}
	var done atomic.Bool
	together(t, 2, func(worker int) {
		for worker == 1 && !done.Load() {
			m.set(1, 1)
		}
		if worker == 0 {
			defer done.Store(true)
			for k := range m.All() {
				expect(t, "Contains", m.Contains(k), true)
				expect(t, "Len", m.Len(), 1000-(k-1)/3)
				if m.set(k, 0); k%3 == 0 {
					m.delete(k)
				}
			}
		}
	})
	expect(t, "Len", m.Len(), 667)
	together(t, 1, func(int) {
		for range m.All() {
			break
		}
		m.set(1, 1)
		expectError(t, "the loop", panicOf(func() {
			for range m.All() {
				panic(errBoom)
			}
		}), errBoom)
		m.set(1, 1)
	})
	checkAndClose(t, m)
}

var errBoom = errors.New("boom")

func TestCursorPastTheEnds(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		c := m.Cursor()
		if c.Valid() || c.Next() || c.Prev() || c.First() || c.Last() || c.Seek(1) || c.SeekFloor(1) || c.Key() != 0 || c.Value() != 0 {
			t.Error("the empty map has an entry")
		}
		for _, k := range []int{10, 20, 30} {
			m.set(k, k)
		}
		for _, moves := range [][3]func() bool{{c.Last, c.Next, c.Prev}, {c.First, c.Prev, c.Next}} {
			expect(t, "to an end", moves[0](), true)
			expect(t, "past it", moves[1](), false)
			for range 10 {
				expect(t, "back from past it", moves[2](), false)
			}
		}
		expect(t, "Seek(31)", c.Seek(31), false)
		expect(t, "SeekFloor(5)", c.SeekFloor(5), false)
		expect(t, "Seek(5) is at 10", c.Seek(5) && c.Key() == 10, true)
	})
}

func TestCursorWhoseKeyWasDeleted(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		c := m.Cursor()
		for want, move := range map[int]func() bool{601: c.Next, 399: c.Prev} {
			fill(m, 1000)
			c.Seek(500)
			m.deleteRange(m.From(400).To(600))
			expectAll(t, "the kept entry", []int{c.Key(), c.Value()}, 500, 500)
			move()
			expect(t, "Key", c.Key(), want)
		}
	})
}

func TestCursorOutlastsGrowth(t *testing.T) {
	count := scaled(500_000)
	eachMaker(t, func(t *testing.T, newMap maker[int, [5]int64]) {
		a := arena.New()
		defer a.Close()
		m := newMap(bbtree.WithArena(a))
		keys := rand.New(rand.NewPCG(1, 1)).Perm(count)
		c, mapped := m.Cursor(), int64(0)
		for i, k := range keys {
			m.set(k, [5]int64{4: int64(k)})
			if now := m.Stats().MappedBytes; now > mapped {
				mapped = now
				expectAll(t, "Keys after growth", slices.Collect(m.Keys()), slices.Sorted(slices.Values(keys[:i+1]))...)
			}
			if at := c.Key(); i == 100 {
				c.First()
			} else if i > 100 && i%100 == 0 && (!c.Next() || c.Key() <= at || c.Value()[4] != int64(c.Key())) {
				t.Fatalf("the cursor went from %d to %d: %v", at, c.Key(), c.Value())
			}
		}
		expect(t, "the arena grew", mapped > 16<<20, !testing.Short())
		checkAndClose(t, m)
	})
}

func TestSnapshotHeldWhileItsReaderWrites(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 100)
		s := m.snapshot()
		var values []int
		for k, v := range s.All() {
			if values = append(values, v); k == 50 {
				for k := range 50_000 {
					m.set(k, -1)
				}
			}
		}
		expectAll(t, "values", values, countTo(100)...)
		checkAndClose(t, s)
	})
}
