package bbtree_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

// storeOfMaps returns a store whose maps are named by their indexes.
func storeOfMaps(tb testing.TB, count int) (*bbtree.Store, []*bbtree.Map[int, int]) {
	s := result(bbtree.OpenStore(filepath.Join(tb.TempDir(), "many.bbt")))
	tb.Cleanup(func() { must(s.Close()) })
	maps := make([]*bbtree.Map[int, int], count)
	for i := range maps {
		maps[i] = result(bbtree.OpenMap[int, int](s, strconv.Itoa(i)))
	}
	return s, maps
}

func TestBatchOverManyMaps(t *testing.T) {
	const count = 300
	s, maps := storeOfMaps(t, count)
	random := rand.New(rand.NewPCG(1, 1))
	var b bbtree.Batch
	// One batch serves at sizes on both sides of that at which it makes an index.
	for round, size := range []int{count, 1, 127, 128, 129, 130, count} {
		for _, i := range random.Perm(size) {
			maps[i].SetIn(&b, round, -1)
			maps[i].SetIn(&b, -1, -1)
		}
		for _, i := range random.Perm(size) {
			maps[i].DeleteIn(&b, -1)
			second := result(bbtree.OpenMap[int, int](s, strconv.Itoa(i)))
			second.SetIn(&b, round, i)
		}
		expect(t, "Len", b.Len(), 4*size)
		must(s.Commit(&b))
		for i, m := range maps {
			v, ok := m.Get(round)
			expect(t, "written", ok && v == i, i < size)
			_, ok = m.Get(-1)
			expect(t, "deleted key present", ok, false)
		}
	}

	for _, m := range maps {
		m.SetIn(&b, -1, 0)
	}
	must(maps[count-1].Close())
	expectError(t, "Commit with a closed handle", s.Commit(&b), bbtree.ErrClosed)
	_, ok := maps[0].Get(-1)
	expect(t, "refused key present", ok, false)
}

func TestSnapshotInManyMaps(t *testing.T) {
	s, maps := storeOfMaps(t, 300)
	for i := range maps {
		if i%3 == 0 { // leaves a gap in the ids, and puts them out of the names' order
			must(s.Drop(strconv.Itoa(i)))
			maps[i] = result(bbtree.OpenMap[int, int](s, strconv.Itoa(i)))
		}
		must(maps[i].Set(0, i))
	}
	snapshot := s.Snapshot()
	defer snapshot.Close()
	for i, m := range maps {
		must(m.Set(0, -1))
		v, _ := m.SnapshotIn(snapshot).Get(0)
		expect(t, "Get", v, i)
	}

	_, foreign := storeOfMaps(t, 2)
	memory := bbtree.New[int, int]()
	defer memory.Close()
	later := result(bbtree.OpenMap[int, int](s, "later"))
	for i, m := range append(foreign, memory, later) {
		if panicOf(func() { m.SnapshotIn(snapshot) }) == nil {
			t.Errorf("stranger %d was found in the snapshot", i)
		}
	}
}

// BenchmarkManyMaps gives times for each map, which should not grow with their number.
func BenchmarkManyMaps(b *testing.B) {
	for _, count := range []int{2, 50, 5_000, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s, maps := storeOfMaps(b, count)
			run := func(name string, work func()) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						work()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(count), "ns/map")
				})
			}
			var batch bbtree.Batch
			fill := func() {
				for i, m := range maps {
					m.SetIn(&batch, 0, i)
				}
			}
			run("SetIn", func() {
				fill()
				batch.Reset()
			})
			run("Commit", func() {
				fill()
				must(s.Commit(&batch))
			})
			run("SnapshotIn", func() {
				snapshot := s.Snapshot()
				for _, m := range maps {
					m.SnapshotIn(snapshot)
				}
				must(snapshot.Close())
			})
		})
	}
}
