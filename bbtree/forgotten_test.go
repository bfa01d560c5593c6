package bbtree_test

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
)

// The program allocates too little for the collector to run by itself.
func TestForgottenMapsPromptTheirCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	const maps, each = 12, 16 << 20
	for range 3 { // until the pools are empty, and the heap is small
		collectForgotten(t)
	}
	value := make([]byte, 64<<10)
	forced := func() uint32 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.NumForcedGC
	}
	before, start := forced(), arena.Shared().Stats().UsedBytes
	for range maps {
		m := unsyncFace[int, []byte]()
		for k := range each / len(value) {
			m.set(k, value)
		}
	}
	for began := time.Now(); forced() == before || arena.Shared().Stats().UsedBytes >= start+maps*each; time.Sleep(time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("after %d collections, the arena has %+v", forced()-before, arena.Shared().Stats())
		}
	}
}
