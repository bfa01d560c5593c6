package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4/skl"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/tidwall/btree"

	"github.com/offheap-go/bbtree/bbtree"
)

// The threads suite shares one map among goroutines.

const (
	oneGoroutine  = "one-goroutine"
	lockedTidwall = "tidwall-locked"
	skiplist      = "skiplist"
)

func runThreads[K cmp.Ordered](d *dataset[K, uint64], encode func([]byte, K) []byte) {
	if d.sizes == nil && (d.Size == thousand || d.Size > million || d.Input == "words") {
		return
	}
	if d.wants("threads", "reads") {
		scaleReads(d)
	}
	if d.wants("threads", "writes") {
		scaleWrites(d)
	}
	if d.wants("threads", "mix95") {
		runMix(d, "mix95", 20, encode)
	}
	if d.wants("threads", "mix50") {
		runMix(d, "mix50", 2, encode)
	}
}

// together runs work on n goroutines, and adds up their digests.
func together(n int, work func(i int) uint64) uint64 {
	var sum atomic.Uint64
	var group sync.WaitGroup
	errs := make([]error, n)
	for i := range n {
		group.Go(func() {
			defer catch(&errs[i])
			sum.Add(work(i))
		})
	}
	group.Wait()
	must(errors.Join(errs...))
	return sum.Load()
}

func scaleReads[K any](d *dataset[K, uint64]) {
	m := d.openMap()
	defer m.stop()
	m.loops["set"](d.arrival())
	keys := d.present(10 * d.sampleSize())
	on := func(n int) func(int) uint64 {
		return func(int) uint64 { return together(n, func(i int) uint64 { return m.loops["get"](keys.part(i, n)) }) }
	}
	d.contest(d.cell("threads", "reads", ""), keys.len(), entrant{name: "two", work: on(2)}, entrant{name: oneGoroutine, work: on(1)})
}

func scaleWrites[K any](d *dataset[K, uint64]) {
	m := d.openMap()
	defer m.stop()
	entries := d.arrival()
	empty := func(int) { m.clear() }
	on := func(n int) func(int) uint64 {
		return func(int) uint64 {
			together(n, func(i int) uint64 { return m.loops["set"](entries.part(i, n)) })
			return uint64(m.len())
		}
	}
	d.contest(d.cell("threads", "writes", ""), entries.len(), entrant{"two", empty, on(2)}, entrant{oneGoroutine, empty, on(1)})
}

// A step of a mix reads a present key, or writes one that no step reads.
type step[K any] struct {
	key     K
	encoded []byte // for the skiplist, made ahead
	write   bool
}

// runMix has all cores read, and write at one step in so many. A write inserts
// its key unless an earlier one has.
func runMix[K cmp.Ordered](d *dataset[K, uint64], op string, writeEvery int, encode func([]byte, K) []byte) {
	cores, perCore := runtime.GOMAXPROCS(0), d.sampleSize()
	total := d.runs * cores * perCore
	present, absent := d.present(total), d.absent(total/writeEvery+1)
	steps, entries := make([]step[K], total), d.arrival()
	arenaSize := int64(million)
	skiplistKey := func(k K) []byte {
		key := y.KeyWithTs(encode(nil, k), 0)
		arenaSize += int64(skl.MaxNodeSize + len(key) + 32)
		return key
	}
	for i := range steps {
		s := step[K]{key: present.keys[i], write: i%writeEvery == 0}
		if s.write {
			s.key = absent.keys[i/writeEvery]
		}
		s.encoded = skiplistKey(s.key)
		steps[i] = s
	}
	filling := make([]step[K], entries.len())
	for i, k := range entries.keys {
		filling[i] = step[K]{k, skiplistKey(k), true}
	}

	enter := func(name string, open func() func([]step[K]) uint64) entrant {
		var take func([]step[K]) uint64
		return entrant{name, func(run int) {
			if run == 0 {
				take = open()
				take(filling)
			}
		}, func(run int) uint64 {
			return together(cores, func(i int) uint64 { return take(steps[(run*cores+i)*perCore:][:perCore]) })
		}}
	}
	m := bbtree.New[K, uint64]()
	defer m.Close()
	d.contest(d.cell("threads", op, lockedTidwall), cores*perCore,
		enter("map", func() func([]step[K]) uint64 { return mapSteps(m) }),
		enter(lockedTidwall, lockedSteps[K]),
		enter(skiplist, func() func([]step[K]) uint64 { return skiplistSteps[K](skl.NewSkiplist(arenaSize)) }))
}

func mapSteps[K any](m *bbtree.Map[K, uint64]) func([]step[K]) uint64 {
	return func(steps []step[K]) (sum uint64) {
		for i := range steps {
			if s := &steps[i]; s.write {
				must(m.Set(s.key, mark(s.key)))
			} else {
				v, _ := m.Get(s.key)
				sum += v
			}
		}
		return sum
	}
}

func lockedSteps[K cmp.Ordered]() func([]step[K]) uint64 {
	var lock sync.RWMutex
	var m btree.Map[K, uint64]
	return func(steps []step[K]) (sum uint64) {
		for i := range steps {
			if s := &steps[i]; s.write {
				lock.Lock()
				m.Set(s.key, mark(s.key))
				lock.Unlock()
			} else {
				lock.RLock()
				v, _ := m.Get(s.key)
				lock.RUnlock()
				sum += v
			}
		}
		return sum
	}
}

func skiplistSteps[K any](m *skl.Skiplist) func([]step[K]) uint64 {
	return func(steps []step[K]) (sum uint64) {
		value := make([]byte, 8)
		for i := range steps {
			if s := &steps[i]; s.write {
				binary.LittleEndian.PutUint64(value, mark(s.key))
				m.Put(s.encoded, y.ValueStruct{Value: value})
			} else {
				sum += binary.LittleEndian.Uint64(m.Get(s.encoded).Value)
			}
		}
		return sum
	}
}
