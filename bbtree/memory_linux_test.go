//go:build !race && !yields

package bbtree_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

const megabyte = 1 << 20

// A footprint is what the process holds, after a collection.
type footprint struct{ resident, heap, mappings int64 }

// baseline measures once earlier tests have given their memory back, which their
// cleanups and the arena's timer would otherwise do in the middle of this one.
func baseline(t *testing.T) footprint {
	if testing.Short() {
		t.Skip("an emulator's own memory would be counted")
	}
	collectForgotten(t)
	collectForgotten(t) // what the first round's cleanups let go of
	arena.Shared().Trim()
	return measure()
}

func measure() footprint {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var size, resident, ofFiles int64 // the system takes the program's own pages away as it likes
	result(fmt.Sscan(string(result(os.ReadFile("/proc/self/statm"))), &size, &resident, &ofFiles))
	mappings := bytes.Count(result(os.ReadFile("/proc/self/maps")), []byte("\n"))
	return footprint{(resident - ofFiles) * int64(os.Getpagesize()), int64(stats.HeapAlloc), int64(mappings)}
}

func (f footprint) since(start footprint) footprint {
	return footprint{f.resident - start.resident, f.heap - start.heap, f.mappings - start.mappings}
}

func TestAMillionSmallMaps(t *testing.T) {
	count := min(1_000_000, math.MaxInt/20_000)
	for name, small := range map[string]func() bbtree.Reader[int, int]{
		"shared": func() bbtree.Reader[int, int] {
			m := bbtree.New[int, int]()
			result(m.SetMany([]int{1, 2, 3, 4}, []int{1, 2, 3, 4}))
			return m
		},
		"unsync": func() bbtree.Reader[int, int] {
			m := new(unsync.Map[int, int])
			m.SetMany([]int{1, 2, 3, 4}, []int{1, 2, 3, 4})
			return m
		},
	} {
		all := make([]bbtree.Reader[int, int], count)
		clear(all) // makes it resident
		start, mapped := baseline(t), arena.Shared().Stats().MappedBytes
		for i := range all {
			all[i] = small()
		}
		rise := measure().since(start)
		chunks := (arena.Shared().Stats().MappedBytes - mapped) / (16 * megabyte)
		t.Logf("%s: %d bytes resident each, %d of them heap; %d chunks mapped", name, rise.resident/int64(count), rise.heap/int64(count), chunks)
		if rise.resident > int64(count)*1536 || chunks > int64(count)/10_000 {
			t.Errorf("%d %s maps take %+v, and %d chunks", count, name, rise, chunks)
		}
		for _, m := range all {
			must(m.Close())
		}
		arena.Shared().Trim()
	}
}

func TestStatsExplainResidentMemory(t *testing.T) {
	const count, slack = 1_000_000, 8 * megabyte
	scatter := func(i uint64) uint64 { return i * 0x9e3779b97f4a7c15 }
	eachMaker(t, func(t *testing.T, newMap maker[uint64, uint64]) {
		start, m := baseline(t), newMap(bbtree.WithArena(arena.New()))
		for i := range uint64(count) {
			m.set(scatter(i), i)
		}
		full, used := measure().since(start), m.Stats().UsedBytes
		if full.heap > megabyte || full.resident < used-slack || full.resident > used+slack {
			t.Errorf("a map that uses %d bytes takes %+v", used, full)
		}
		for i := range uint64(count) {
			m.delete(scatter(i))
			m.set(scatter(i+count), i)
		}
		if churned := measure().since(start); churned.resident > full.resident*3/2 {
			t.Errorf("churn took the map from %+v to %+v", full, churned)
		}
		checkAndClose(t, m)
		if left := measure().since(start); left.resident > slack/2 {
			t.Errorf("the closed map leaves %+v", left)
		}
	})
}

func TestMappingsAreFewAndCloseReturnsTheirMemory(t *testing.T) {
	start, m := baseline(t), sharedFace[int, []byte](bbtree.WithArena(arena.New()))
	for k, value := 0, make([]byte, 64<<10); m.Stats().UsedBytes < 256*megabyte; k++ {
		m.set(k, value)
	}
	if full := measure().since(start); full.mappings > 80 || full.resident < 240*megabyte {
		t.Errorf("256 MB take %+v", full)
	}
	must(m.Close())
	if left := measure().since(start); left.resident > 4*megabyte {
		t.Errorf("the closed map leaves %+v", left)
	}

	start = baseline(t)
	for range 70_000 {
		tiny := sharedFace[int, int]()
		tiny.set(1, 1)
		must(tiny.Close())
	}
	// One slot may bring in a huge page. A slot leaked by each map would be 70 MB.
	if left := measure().since(start); left.mappings > 10 || left.resident > 8*megabyte {
		t.Errorf("tiny maps leave %+v", left)
	}
}

// eventuallyWithin waits for the arena's timer to bring the process within so many bytes of start.
func eventuallyWithin(t *testing.T, start footprint, most int64) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); measure().since(start).resident > most; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes stay resident, over %d", measure().since(start).resident, most)
		}
	}
}

func TestMapThatThinsInStepsGivesMemoryBack(t *testing.T) {
	start, a := baseline(t), arena.New()
	defer a.Close()
	m := bbtree.New[int, [600]byte](bbtree.WithArena(a))
	for k := range 100_000 {
		must(m.Set(k, [600]byte{}))
	}
	result(m.DeleteFunc(func(k int, _ [600]byte) bool { return k%10 > 0 }))
	eventuallyWithin(t, start, 60*megabyte)
	result(m.DeleteFunc(func(k int, _ [600]byte) bool { return k%100 > 0 }))
	eventuallyWithin(t, start, 8*megabyte)
}

func TestSmallStoresTakeLittleMemory(t *testing.T) {
	const stores = 200
	start, dir, used := baseline(t), t.TempDir(), int64(0)
	for i := range stores {
		m := result(bbtree.Open[int, int](filepath.Join(dir, fmt.Sprint(i))))
		defer m.Close()
		for k := range 5000 {
			must(m.Set(k, k))
		}
		used += m.Stats().UsedBytes
	}
	if rise := measure().since(start); rise.resident > 2*used {
		t.Errorf("%d stores with %d bytes in use take %+v", stores, used, rise)
	}
}
