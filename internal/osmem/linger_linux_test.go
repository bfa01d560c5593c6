//go:build !race

package osmem_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
	"github.com/offheap-go/bbtree/internal/osmem"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// limitAddresses leaves the process so many more bytes, and only forced collections.
func limitAddresses(t *testing.T, more uint64) {
	if testing.Short() {
		t.Skip("emulators ignore the limit")
	}
	statm, err := os.ReadFile("/proc/self/statm")
	check(t, err)
	var pages uint64
	_, err = fmt.Sscan(string(statm), &pages)
	check(t, err)
	var old unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_AS, &old))
	check(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: min(old.Cur, pages*uint64(os.Getpagesize())+more), Max: old.Max}))
	percent := debug.SetGCPercent(-1)
	t.Cleanup(func() {
		debug.SetGCPercent(percent)
		check(t, unix.Setrlimit(unix.RLIMIT_AS, &old))
		runtime.GC()
	})
}

func TestClosedFilesDoNotUseUpAddresses(t *testing.T) {
	storePath, packedPath := filepath.Join(t.TempDir(), "store"), filepath.Join(t.TempDir(), "packed")
	f, err := os.Create(packedPath)
	check(t, err)
	w, err := packed.NewWriter[int, []byte](f)
	check(t, err)
	check(t, w.Add(1, append(make([]byte, 16<<20), 1)))
	check(t, w.Close())
	check(t, f.Close())

	limitAddresses(t, 1<<30)
	for range 200 {
		m, err := bbtree.Open[int, int](storePath)
		check(t, err)
		check(t, m.Close())
	}
	for range 200 {
		m, err := packed.Open[int, []byte](packedPath, packed.Lazy())
		check(t, err)
		check(t, m.Close())
	}
}

func TestFailedMappingWaitsForCleanups(t *testing.T) {
	const size = 512 << 20
	limitAddresses(t, size*3/2)
	for range 10 {
		region, err := osmem.Map(size)
		check(t, err)
		linger := new(osmem.Linger)
		linger.Begin(1) // too little to prompt a collection
		runtime.AddCleanup(new(*int), func(r osmem.Region) {
			_ = r.Unmap() // if it fails, so does the next Map
			linger.End()
		}, region)
	}
}
