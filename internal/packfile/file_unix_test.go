//go:build unix

package packfile

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/internal/fault"
)

func denseFile(t *testing.T, entries int) []byte {
	var out bytes.Buffer
	w, err := NewWriter(&out, Types{"key uint64", "value uint16", 8, 2})
	must(t, err)
	for i := range uint64(entries) {
		if err := w.Add(be(i), []byte{byte(i), byte(i * 77)}); err != nil {
			t.Fatal(err)
		}
	}
	must(t, w.Close())
	return out.Bytes()
}

// Only the pages that a step should need are readable when it runs.
func TestLazyReadsFewPages(t *testing.T) {
	sizes := []int{1000, 10_000_000}
	if testing.Short() {
		sizes[1] = 300_000
	}
	for _, entries := range sizes {
		data := denseFile(t, entries)
		pages, err := mmap.MapRegion(nil, len(data), mmap.RDWR, mmap.ANON, 0)
		must(t, err)
		t.Cleanup(func() { _ = pages.Unmap() })
		copy(pages, data)
		must(t, unix.Mprotect(pages, unix.PROT_NONE))
		allow := func(start, end int) {
			must(t, unix.Mprotect(pages[start-start%os.Getpagesize():end], unix.PROT_READ))
		}

		allow(0, preambleSize)
		allow(len(data)-overread-checksumSize, len(data))
		f := open(t, pages, true)

		wanted := entries / 2
		for _, c := range blocksOf(open(t, data, false)) {
			if c.index == wanted>>((c.level+1)*slotBits) {
				allow(c.start-checksumSize, c.end+overread)
			}
		}
		if value, found := f.Get(be(uint64(wanted)), nil); !found || value[0] != byte(wanted) {
			t.Errorf("%d entries: Get = %v, %v", entries, value, found)
		}
		if err := f.Check(); entries > 1000 && !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("the other pages should be unreadable, but Check gives %v", err)
		}
	}
}

func TestCheckSurvivesTruncation(t *testing.T) {
	if testing.Short() {
		t.Skip("qemu reports a bus error without its address")
	}
	path := save(t, denseFile(t, 100_000))
	f, err := Open(path, false)
	must(t, err)
	defer f.Close()
	must(t, os.Truncate(path, 10))
	if err := f.Check(); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestCloseLetsGoOfTheFile(t *testing.T) {
	path := save(t, denseFile(t, 1000))
	mapped := func() bool {
		maps, err := os.ReadFile("/proc/self/maps")
		if err != nil {
			t.Skip(err)
		}
		return bytes.Contains(maps, []byte(path))
	}
	f, err := Open(path, false)
	must(t, err)
	before := mapped()
	must(t, f.Close())
	if after := mapped(); !before || after {
		t.Errorf("mapped before Close: %v; after: %v", before, after)
	}
	runtime.KeepAlive(f)
}

// A file past 4 GiB is stood in for by moving a root that far from its leaves.
func TestFarChildren(t *testing.T) {
	gap := uint64(5 << 30)
	if gap > math.MaxInt {
		t.Skip("needs a 64-bit host")
	}
	pages, err := mmap.MapRegion(nil, int(gap)+1<<20, mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = pages.Unmap() })
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(16, 16))
		for _, keys := range []keyShape{keyShapes[3], keyShapes[12]} {
			m := newModel(r, keys, valueShapes[0], 1000)
			f := open(t, pages[:copy(pages, m.pack(t))], false)
			blocks := blocksOf(f)
			var leaves []extent
			for _, c := range blocks[1:] {
				leaves = append(leaves, extent{int64(c.start), c.end - c.start})
			}
			root := appendChildren(bytes.Clone(f.root.bytes(f.keysEnd(f.root))), leaves, int64(gap))
			copy(pages[gap:], root)
			f.root = block{spotOf(pages[gap:])}
			m.check(t, r, f, new(Walker))
		}
	})
}
