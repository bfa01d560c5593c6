package main

import (
	"runtime"
	"strconv"
	"time"

	"github.com/tidwall/btree"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// The collector suite weighs what string entries cost the garbage collector. Our
// figures are for a bbtree.Map and an unsync.Map together, each with all the entries.

const (
	collectorInput = "ids"
	emptyProgram   = "empty"
)

func (s *session) runCollector() {
	if !s.input.MatchString(collectorInput) || !s.wants("collector", "heap", "collection", "allocations") {
		return
	}
	sizes := s.sizesOf(input{main: true, huge: true})
	n := sizes[len(sizes)-1]
	heaps, collections := figures{}, figures{emptyProgram: s.timeCollection()}
	weigh := func(name string, build func() (drop func())) {
		before := heapBytes()
		drop := build()
		heaps[name], collections[name] = max(heapBytes()-before, 0), s.timeCollection()
		drop()
	}
	var allocations float64
	weigh("ours", func() func() {
		shared, single := bbtree.New[string, uint64](), unsync.New[string, uint64]()
		for i := range n {
			k := idKey(i)
			must(shared.Set(k, uint64(i)))
			single.Set(k, uint64(i))
		}
		return func() {
			allocations = countAllocations(shared, single)
			must(shared.Close())
			must(single.Close())
		}
	})
	// The empty program cannot be interleaved, so it is timed on both sides.
	collections[emptyProgram] = (collections[emptyProgram] + s.timeCollection()) / 2
	if s.peer.MatchString(tidwall) {
		weigh(tidwall, func() func() {
			m := new(btree.Map[string, uint64])
			for i := range n {
				m.Load(idKey(i), uint64(i))
			}
			return m.Clear
		})
	}
	record := func(op, unit string, all figures) {
		if s.op.MatchString(op) {
			s.recordAs(cell{Suite: "collector", Op: op, Input: collectorInput, Size: n, Entries: n, Unit: unit}, "ours", all)
		}
	}
	record("heap", "B", heaps)
	record("collection", "ns", collections)
	record("allocations", "", figures{"ours": allocations})
}

// idKey returns keys that ascend with i.
func idKey(i int) string { return "session/" + strconv.FormatInt(1e12+int64(i), 10) }

// timeCollection returns the median time of a forced collection.
func (s *session) timeCollection() float64 {
	runtime.GC()
	var times []float64
	for begin := time.Now(); len(times) < s.runs || time.Since(begin) < time.Duration(s.sample)*2*time.Microsecond; {
		start := time.Now()
		runtime.GC()
		times = append(times, float64(time.Since(start)))
	}
	return s.summarize(times)
}

// countAllocations returns the allocations of a Get, a Delete and a Set on both maps.
func countAllocations(shared *bbtree.Map[string, uint64], single *unsync.Map[string, uint64]) float64 {
	const rounds = 10 * thousand
	var keys []string
	for _, i := range randomRanks(rounds, shared.Len()) {
		keys = append(keys, idKey(i))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, k := range keys {
		v, _ := shared.Get(k)
		mustGet(shared.Delete(k))
		must(shared.Set(k, v))
		v, _ = single.Get(k)
		single.Delete(k)
		single.Set(k, v)
	}
	runtime.ReadMemStats(&after)
	// Rounding to hundredths leaves out the runtime's own few allocations.
	return float64((after.Mallocs-before.Mallocs)*100/rounds) / 100
}
