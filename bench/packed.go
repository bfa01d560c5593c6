package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
)

// pack writes the entries as a packed file.
func (d *dataset[K, V]) pack(to io.Writer) {
	w := mustGet(packed.NewWriter[K, V](to, d.options...))
	for i := range d.len() {
		must(w.Add(d.keys[i], d.values[i]))
	}
	must(w.Close())
}

// packFile returns the path of a new packed file.
func (d *dataset[K, V]) packFile() string {
	file := mustGet(os.Create(filepath.Join(d.dir, "packed.bbp")))
	d.pack(file)
	must(file.Close())
	return file.Name()
}

// openPacked returns a contender that only counts what it is given, and is
// written in one pass when it is frozen.
func (d *dataset[K, V]) openPacked() *instance[K, V] {
	given := 0
	in := &instance[K, V]{
		loops: loops[K, V]{"set": func(b batch[K, V]) uint64 { given += b.len(); return 0 }},
		len:   func() int { return given },
		clear: func() { given = 0 },
	}
	in.freeze = func() {
		path := d.packFile()
		m := mustGet(packed.Open[K, V](path, d.options...))
		in.loops = packedReads(m).and(packedRanks(m))
		in.close = func() {
			must(m.Close())
			must(os.Remove(path))
		}
	}
	return in
}

const (
	sortedText = "text"
	verified   = "verified"
)

// runPacked measures what only a packed file has: its size, and the time to
// write and open it.
func runPacked[K, V any](d *dataset[K, V]) {
	if !d.wants("packed", "bytes", "write", "open-lazy") {
		return
	}
	path := d.packFile()
	defer os.Remove(path)
	if d.wants("packed", "bytes") {
		c := d.cell("packed", "bytes", "")
		c.Unit, c.Ours = "B", float64(mustGet(os.Stat(path)).Size())/float64(d.len())
		if text := d.textBytes(); text > 0 {
			c.Others = figures{sortedText: float64(text) / float64(d.len())}
		}
		d.record(c)
	}
	if d.wants("packed", "write") && d.main && d.Size <= million {
		d.contest(d.cell("packed", "write", ""), d.len(),
			entrant{name: "packed", work: func(int) uint64 { d.pack(io.Discard); return 0 }})
	}
	if d.wants("packed", "open-lazy") && d.main {
		open := func(name string, opts ...bbtree.Option) entrant {
			return entrant{name: name, work: func(int) uint64 {
				m := mustGet(packed.Open[K, V](path, opts...))
				defer m.Close()
				return uint64(m.Len())
			}}
		}
		d.contest(d.cell("packed", "open-lazy", ""), 1, open("packed", packed.Lazy()), open(verified))
	}
}

// textBytes returns the size of the input as a text file, or 0 if it has no such
// form. Strings are counted without their values, to the text's advantage.
func (d *dataset[K, V]) textBytes() (total int) {
	for i, k := range d.keys {
		if length, isText := indirectBytes(k); isText {
			total += length + len("\n")
		} else if r, isRange := any(&d.values[i]).(*ipRange); isRange {
			total += len(fmt.Sprintf("%v,%d,%s\n", k, r.Last, r.Country))
		}
	}
	return total
}
