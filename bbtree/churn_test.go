package bbtree_test

import (
	"bytes"
	"iter"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

// underChurn runs readers for a number of rounds each, and writers until then.
func underChurn(t *testing.T, writers, readers, rounds int, write, read func(worker int, random *rand.Rand)) {
	t.Helper()
	var finished, writes atomic.Int32
	together(t, writers+readers, func(worker int) {
		random := rand.New(rand.NewPCG(1, uint64(worker)))
		if worker < writers {
			for int(finished.Load()) < readers {
				write(worker, random)
				writes.Add(1)
				runtime.Gosched()
			}
			return
		}
		defer finished.Add(1)
		for round := 0; (round < rounds || int(writes.Load()) < rounds) && !t.Failed(); round++ {
			read(worker-writers, random)
			runtime.Gosched()
		}
	})
}

// Every key whose number is a multiple of stableEvery stays in the map. They are
// far enough apart for the leaves between to come and go.
const stableEvery = 100

// churn fills or empties a run of the other keys below count.
func (e entries[K, V]) churn(m *bbtree.Map[K, V], count int, random *rand.Rand) {
	first, edition, how := random.IntN(count/stableEvery)*stableEvery, random.IntN(1000), random.IntN(6)
	var b bbtree.Batch
	must(m.Set(e.key(first), e.value(first, edition)))
	for n := first + 1; n < first+stableEvery; n++ {
		switch k := e.key(n); how {
		case 0, 1:
			must(m.Set(k, e.value(n, edition)))
		case 2:
			result(m.Delete(k))
		case 3:
			m.SetIn(&b, k, e.value(n, edition))
		case 4:
			m.DeleteIn(&b, k)
		}
	}
	if how == 5 {
		result(m.DeleteRange(m.Above(e.key(first)).Below(e.key(first + stableEvery))))
	}
	must(m.Commit(&b))
}

func cursorWalk[K, V any](c *bbtree.Cursor[K, V], start, step func() bool) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for ok := start(); ok && yield(c.Key(), c.Value()); ok = step() {
		}
	}
}

func TestScansUnderChurn(t *testing.T) { eachLayout(t, numbers.scans, texts.scans) }

func (e entries[K, V]) scans(t *testing.T) {
	const count = 2000
	m := e.filled(count)
	underChurn(t, 3, 2, scaled(120), func(_ int, random *rand.Rand) { e.churn(m, count, random) }, func(_ int, random *rand.Rand) {
		c, way := m.Cursor(), random.IntN(4)
		walk := []iter.Seq2[K, V]{m.All(), m.Backward(), cursorWalk(c, c.First, c.Next), cursorWalk(c, c.Last, c.Prev)}[way]
		previous, step, stable := -1, 1, 0
		if way%2 == 1 {
			previous, step = count, -1
		}
		for k, v := range walk {
			n := e.number(k)
			if !e.is(n)(k, v, true) || (n-previous)*step <= 0 {
				t.Errorf("walk %d went from key %d to %.40v: %.40v", way, previous, k, v)
				return
			}
			if previous = n; n%stableEvery == 0 {
				stable++
			}
			if random.IntN(200) == 0 {
				runtime.Gosched()
			}
		}
		expect(t, "stable keys seen", stable, count/stableEvery)
	})
	checkAndClose(t, m)
}

func TestLookupsUnderChurn(t *testing.T) { eachLayout(t, numbers.lookups, texts.lookups) }

func (e entries[K, V]) lookups(t *testing.T) {
	const count, hot = 60_000, 600 // the rest make the tree large enough for lanes
	m := e.filled(count)
	right := func(n int, v V, found bool) bool {
		return e.is(n)(e.key(n), v, found) || !found && v == *new(V) && n%stableEvery != 0
	}
	underChurn(t, 2, 2, scaled(600), func(_ int, random *rand.Rand) { e.churn(m, hot, random) }, func(_ int, random *rand.Rand) {
		keys, values, found := make([]K, 70), make([]V, 70), make([]bool, 70)
		for i := range keys {
			n := random.IntN(hot)
			if i%2 == 0 {
				n -= n % stableEvery
			}
			keys[i] = e.key(n)
		}
		m.GetMany(keys, values, found)
		for i, k := range keys {
			n := e.number(k)
			v, ok := m.Get(k)
			if !right(n, values[i], found[i]) || !right(n, v, ok) {
				t.Errorf("key %d: GetMany gives %.40v, %v; Get gives %.40v, %v", n, values[i], found[i], v, ok)
			}
		}
	})
	checkAndClose(t, m)
}

func TestSnapshotsUnderChurn(t *testing.T) { eachLayout(t, numbers.snapshots, texts.snapshots) }

// Each writer makes a known series of writes to keys of its own, which share
// leaves with the others'. A snapshot must show a prefix of every series.
func (e entries[K, V]) snapshots(t *testing.T) {
	const writers, window, keysEach = 3, 150, 400
	// Write i adds its key, and then removes that of write i-window.
	number := func(writer, i int) int { return i*7%keysEach*writers + writer }
	m := bbtree.New[K, V]()
	var done [writers]atomic.Int32
	write := func(writer int, random *rand.Rand) {
		for range 20 {
			i := int(done[writer].Load())
			added, removed := number(writer, i), number(writer, i+keysEach-window)
			if writer == 0 {
				var b bbtree.Batch
				m.SetIn(&b, e.key(added), e.value(added, i))
				m.DeleteIn(&b, e.key(removed))
				must(m.Commit(&b))
			} else {
				must(m.Set(e.key(added), e.value(added, i)))
				result(m.Delete(e.key(removed)))
			}
			done[writer].Add(1)
		}
	}
	underChurn(t, writers, 3, scaled(150), write, func(_ int, random *rand.Rand) {
		var before, after, entries, oldest, next [writers]int
		for w := range done {
			before[w] = int(done[w].Load())
		}
		s := m.Snapshot()
		for w := range done {
			after[w], oldest[w] = int(done[w].Load())+1, 1<<30
		}
		for range random.IntN(8) {
			runtime.Gosched()
		}
		for k, v := range s.All() {
			n, i := e.number(k), e.edition(v)
			w := n % writers
			if !e.is(number(w, i))(k, v, true) {
				t.Errorf("the snapshot has %.40v: %.40v", k, v)
			}
			entries[w], oldest[w], next[w] = entries[w]+1, min(oldest[w], i), max(next[w], i+1)
		}
		for w := range done {
			halfDone := w > 0 && entries[w] == window+1 // never of a batch
			if next[w] < before[w] || next[w] > after[w] || entries[w] > 0 && entries[w] != next[w]-oldest[w] ||
				entries[w] != min(next[w], window) && !halfDone {
				t.Errorf("writer %d had made %d to %d writes; the snapshot has %d, from %d up to %d",
					w, before[w], after[w], entries[w], oldest[w], next[w])
			}
		}
		expect(t, "Len", s.Len(), entries[0]+entries[1]+entries[2])
		checkAndClose(t, s)
	})
	must(m.Clear())
	expect(t, "UsedBytes with no entry or snapshot left", m.Stats().UsedBytes, 0)
	checkAndClose(t, m)
}

func TestLargeValueIsReadBesideBusyWriters(t *testing.T) {
	const size = 1 << 20
	m := sharedFace[int, []byte]()
	editions := [][]byte{bytes.Repeat([]byte{1}, size), bytes.Repeat([]byte{2}, size)}
	m.set(0, editions[0])
	underChurn(t, 2, 2, scaled(60), func(writer int, random *rand.Rand) {
		if writer == 0 {
			m.set(0, editions[random.IntN(2)])
		} else {
			m.set(1, nil) // in the same leaf
		}
	}, func(reader int, _ *rand.Rand) {
		v, _ := m.Get(0)
		if reader == 0 {
			_, v, _ = m.Min()
		}
		expect(t, "the value is one edition", bytes.Equal(v, editions[0]) || bytes.Equal(v, editions[1]), true)
	})
	expect(t, "Snapshots", m.Stats().Snapshots, 0)
	checkAndClose(t, m)
}

func TestAtomicUpdates(t *testing.T) {
	m := bbtree.New[int, int]()
	together(t, 16, func(int) {
		for range 1000 {
			_, _, err := m.Update(7, func(n int, _ bool) (int, bbtree.Op) {
				if n%64 == 0 {
					runtime.Gosched()
				}
				return n + 1, bbtree.Put
			})
			must(err)
		}
	})
	var inserts, removals atomic.Int32
	together(t, 16, func(worker int) {
		if _, existed, err := m.GetOrSet(8, worker); err == nil && !existed {
			inserts.Add(1)
		}
	})
	together(t, 16, func(int) {
		if result(m.Delete(8)) {
			removals.Add(1)
		}
	})
	total, _ := m.Get(7)
	expectAll(t, "total, inserts, removals and Len", []int{total, int(inserts.Load()), int(removals.Load()), m.Len()}, 16000, 1, 1, 1)
	checkAndClose(t, m)
}

func TestQueueHandsOutEachEntryOnce(t *testing.T) { eachLayout(t, numbers.queue, texts.queue) }

func (e entries[K, V]) queue(t *testing.T) {
	count := scaled(20_000)
	m, taken := bbtree.New[K, V](), make([]atomic.Int32, count)
	var produced, consumed atomic.Int32
	together(t, 6, func(worker int) {
		for n := 0; worker < 3; {
			if n = int(produced.Add(1)) - 1; n >= count {
				return
			}
			must(m.Set(e.key(n), e.value(n, 0)))
		}
		pop := []func() (K, V, bool, error){m.PopMin, m.PopMax}[worker%2]
		for int(consumed.Load()) < count && !t.Failed() {
			k, v, ok, err := pop()
			if must(err); !ok {
				runtime.Gosched()
			} else if n := e.number(k); !e.is(n)(k, v, ok) || taken[n].Add(1) > 1 {
				t.Errorf("popped %.40v: %.40v", k, v)
			} else {
				consumed.Add(1)
			}
		}
	})
	expect(t, "Len", m.Len(), 0)
	checkAndClose(t, m)
}
