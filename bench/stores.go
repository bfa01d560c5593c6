package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

// The stores suite measures a file over whole cycles of checkpoints, beside the
// memory map and the embedded databases.

const reinsertion = "inserting-again"

type stores struct {
	*dataset[uint64, uint64]
	path string
	file *bbtree.Map[uint64, uint64]
}

func runStores(d *dataset[uint64, uint64]) {
	if !d.wants("stores", "insert", "hit", "overwrite", "write-p99.9", "write-longest", "size", "open") || !d.isLargest() {
		return
	}
	s := &stores{dataset: d, path: filepath.Join(d.dir, "stores.bbt")}
	defer s.remove()
	entries := d.arrival()
	memory := d.openMap()
	defer memory.stop()
	reinsert := entrant{"map", func(int) { memory.clear() }, func(int) uint64 { return memory.loops["set"](entries) }}
	insert := entrant{"file", func(int) { s.create() }, func(int) uint64 { return mapWrites(s.file)["set"](entries) }}
	if s.selected("insert") {
		// The file's background work must not run into the memory map's time.
		reinsert.prepare = func(int) { must(s.file.Close()); memory.clear() }
		d.contest(d.cell("stores", "insert", ""), entries.len(), insert, reinsert)
		s.reopen()
	} else {
		s.create()
		insert.work(0)
	}
	s.againstDatabases()
	s.timeSingleWrites()

	if s.selected("size") {
		s.reopen() // Until then, the bytes in use include those kept for a checkpoint.
		used := s.file.Stats().UsedBytes
		must(s.file.Close())
		d.recordAs(s.inUnit("size", "B"), "file", figures{"file": float64(mustGet(os.Stat(s.path)).Size()), inUse: float64(used)})
	}
	if s.selected("open") {
		reinsert.name, reinsert.prepare = reinsertion, func(int) { memory.clear() }
		d.contest(d.cell("stores", "open", reinsertion), 1, entrant{"file", func(int) { must(s.file.Close()) }, func(int) uint64 {
			return s.openAndCount()
		}}, reinsert)
	}
}

func (s *stores) openAndCount() uint64 {
	s.file = mustGet(bbtree.Open[uint64, uint64](s.path))
	return uint64(s.file.Len())
}

// isLargest reports whether the size is the input's largest, or was asked for by name.
func (d *dataset[K, V]) isLargest() bool {
	return d.sizes != nil || d.Size == slices.Max(d.sizesOf(input{traits: d.traits}))
}

func (s *stores) selected(ops ...string) bool { return s.wants("stores", ops...) }

func (s *stores) inUnit(op, unit string) cell {
	c := s.cell("stores", op, "")
	c.Unit = unit
	return c
}

func (s *stores) remove() {
	if s.file != nil {
		must(s.file.Close())
		must(os.Remove(s.path))
	}
}

func (s *stores) create() {
	s.remove()
	s.file = mustGet(bbtree.Open[uint64, uint64](s.path))
}

func (s *stores) reopen() {
	must(s.file.Close())
	s.file = mustGet(bbtree.Open[uint64, uint64](s.path))
}

func (s *stores) againstDatabases() {
	if !s.selected("hit", "overwrite") {
		return
	}
	var databases []database
	for _, kind := range []struct {
		name string
		open func(path string) database
	}{{bbolt, openBolt}, {buntdb, openBunt}} {
		if s.peer.MatchString(kind.name) {
			path := filepath.Join(s.dir, kind.name)
			db := kind.open(path)
			defer func() { must(errors.Join(db.close(), os.Remove(path))) }()
			db.load(s.ascending())
			databases = append(databases, db)
		}
	}
	sample := s.rewritten(s.runs * s.sampleSize())
	if s.selected("hit") {
		get := func(name string, loop func(numbers) uint64) entrant {
			return entrant{name, func(run int) { loop(sample.part((run+1)%s.runs, s.runs)) },
				func(run int) uint64 { return loop(sample.part(run, s.runs)) }}
		}
		entrants := []entrant{get("file", mapReads(s.file)["get"])}
		for _, db := range databases {
			entrants = append(entrants, get(db.name, db.get))
		}
		s.contest(s.cell("stores", "hit", bbolt), s.sampleSize(), entrants...)
	}
	if s.selected("overwrite") {
		s.overwrite(databases, sample)
	}
}

// overwrite gives the file runs that are long enough to pay for checkpoints. The
// databases pay as they go, and would take minutes over as many writes.
func (s *stores) overwrite(databases []database, sample numbers) {
	r, long := s.newRace(s.at("stores", "overwrite")), s.rewritten(max(s.len()/2, s.sampleSize()))
	for run := range s.runs {
		r.heat()
		r.time("file", run, long.len(), func() uint64 { return mapWrites(s.file)["set"](long) })
		must(s.file.Sync())
		short := sample.part(run, s.runs)
		for _, db := range databases {
			r.heat()
			r.time(db.name, run, short.len(), func() uint64 { db.set(short); return 0 })
			must(db.sync())
		}
	}
	last := sample.len() - 1
	for _, db := range databases {
		if db.get(sample.part(last, sample.len())) != 1+mark(sample.values[last]) {
			must(errors.New(db.name + " lost its last write"))
		}
	}
	c := s.cell("stores", "overwrite", buntdb)
	c.Unit = "ns"
	s.recordAs(c, "file", r.times())
}

// timeSingleWrites writes without pause, through checkpoints. They cannot be seen
// from outside, so the percentile is that of the worst stretch of writes, and the
// longest write stands for the time with the gate closed, which is no longer.
func (s *stores) timeSingleWrites() {
	if !s.selected("write-p99.9", "write-longest") {
		return
	}
	b := s.rewritten(max(s.len(), s.sampleSize()))
	times := make([]time.Duration, b.len())
	begin := time.Now()
	var previous time.Duration
	for i, k := range b.keys {
		must(s.file.Set(k, b.values[i]))
		now := time.Since(begin)
		times[i], previous = now-previous, now
	}
	var percentile time.Duration
	for stretch := range slices.Chunk(times, 100*thousand) {
		slices.Sort(stretch)
		percentile = max(percentile, stretch[len(stretch)*999/1000])
	}
	s.recordAlone("write-p99.9", "ns", float64(percentile))
	s.recordAlone("write-longest", "ns", float64(slices.Max(times)))
}
