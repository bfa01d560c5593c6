package main

import (
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// groupSize is the number of keys in a call of GetMany or SetMany.
const groupSize = 256

var (
	readOps = []string{"hit", "miss", "zipf", "getmany", "min", "ceiling", "floor", "seek", "range64", "scan", "backward", "cursor"}
	rankOps = []string{"at", "rank"}
	// writeOps are all that change a map.
	writeOps = []string{"insert", "delete", "overwrite", "update", "ascending", "load", "popmin", "popmax",
		"setmany", "descending", "sawtooth", "window"}
	sizeOps = []string{"bytes", "bytes-ascending"}
)

func faces[K, V any](d *dataset[K, V]) []*contender[K, V] {
	return []*contender[K, V]{
		{"unsync", true, only(slices.Concat(readOps, rankOps, writeOps, sizeOps)...), d.openUnsync},
		{"map", true, only(slices.Concat(readOps, writeOps)...), d.openMap},
		{"snapshot", true, only(readOps...), d.openSnapshot},
		{"file", true, only(slices.Concat(readOps, writeOps)...), d.openFile},
		{"packed", true, only(slices.Concat(readOps, rankOps)...), d.openPacked},
	}
}

func (b batch[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i, k := range b.keys {
			if !yield(k, b.values[i]) {
				return
			}
		}
	}
}

func (l loops[K, V]) and(more loops[K, V]) loops[K, V] {
	maps.Copy(l, more)
	return l
}

func (d *dataset[K, V]) openUnsync() *instance[K, V] {
	m := unsync.New[K, V](d.options...)
	return &instance[K, V]{
		loops: unsyncReads(m).and(unsyncRanks(m)).and(unsyncWrites(m)),
		len:   m.Len,
		clear: m.Clear,
		bytes: func() int64 { return m.Stats().UsedBytes },
		close: func() { must(m.Close()) },
	}
}

func sharedInstance[K, V any](m *bbtree.Map[K, V]) *instance[K, V] {
	return &instance[K, V]{
		loops: mapReads(m).and(mapWrites(m)),
		len:   m.Len,
		clear: func() { must(m.Clear()) },
		close: func() { must(m.Close()) },
	}
}

func (d *dataset[K, V]) openMap() *instance[K, V] {
	return sharedInstance(bbtree.New[K, V](d.options...))
}

func (d *dataset[K, V]) openSnapshot() *instance[K, V] {
	m := bbtree.New[K, V](d.options...)
	in := sharedInstance(m)
	in.freeze = func() { in.loops = snapshotReads(m.Snapshot()) }
	return in
}

func (d *dataset[K, V]) openFile() *instance[K, V] {
	path := filepath.Join(d.dir, "matrix.bbt")
	m := mustGet(bbtree.Open[K, V](path, d.options...))
	in := sharedInstance(m)
	in.settle = func() { must(m.Sync()) }
	in.close = func() {
		must(m.Clear()) // Close would save it all.
		must(m.Close())
		must(os.Remove(path))
	}
	return in
}
