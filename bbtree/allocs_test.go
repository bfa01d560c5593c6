//go:build !race && !yields

package bbtree_test

import (
	"net/netip"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// expectAllocations allows Get that many copies, and other calls nothing.
func expectAllocations[K, V any](t *testing.T, name string, k K, v V, copies float64) {
	t.Run(name, func(t *testing.T) {
		defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would empty the pools
		shared, single := bbtree.New[K, V](), unsync.New[K, V]()
		defer shared.Close()
		defer single.Close()
		for _, c := range []struct {
			name string
			most float64
			call func()
		}{
			{"a miss", 0, func() { shared.Get(k); single.Get(k) }},
			{"Set and Delete", 0, func() { must(shared.Set(k, v)); result(shared.Delete(k)); single.Set(k, v); single.Delete(k) }},
			{"Set", 0, func() { must(shared.Set(k, v)); single.Set(k, v) }},
			{"Swap", copies, func() { _, _, _ = shared.Swap(k, v) }},
			{"Contains", 0, func() { shared.Contains(k); single.Contains(k) }},
			{"View", 0, func() { shared.View(k, func([]byte) {}); single.View(k, func([]byte) {}) }},
			{"Get", copies, func() { shared.Get(k) }},
			{"unsync Get", copies, func() { single.Get(k) }},
		} {
			if got := testing.AllocsPerRun(100, c.call); got > c.most {
				t.Errorf("%s allocates %v times, want %v", c.name, got, c.most)
			}
		}
	})
}

func TestDefaultCodecsAllocateNothing(t *testing.T) {
	type name string
	type order struct {
		Customer string
		Placed   time.Time `bbtree:"desc"`
		ID       uint32
	}
	type padded struct {
		Flag  bool
		Total float64
		Lines [20]int16
	}
	long, now := strings.Repeat("x", 5000), time.Unix(1<<30, 5).UTC()
	expectAllocations(t, "uint64", uint64(1<<40), uint64(1<<41), 0)
	expectAllocations(t, "int", -1000, 1000, 0)
	expectAllocations(t, "int8 set", int8(-1), struct{}{}, 0)
	expectAllocations(t, "floats", 1.5, float32(2.5), 0)
	expectAllocations(t, "bools", true, true, 0)
	expectAllocations(t, "string key", "usr/bin/go", uint64(1<<40), 0)
	expectAllocations(t, "named strings", name("key"), name("value"), 1)
	expectAllocations(t, "byte slices", []byte("key"), []byte("value"), 1)
	expectAllocations(t, "spilled strings", long, long, 1)
	expectAllocations(t, "slices of numbers", 1, []int32{1, 2, 3}, 1)
	expectAllocations(t, "slices of structs", 1, []padded{{}, {}}, 1)
	expectAllocations(t, "arrays", [16]byte{1}, [400]byte{2}, 0)
	expectAllocations(t, "times", now, now, 0)
	expectAllocations(t, "addresses", netip.MustParseAddr("2001:db8::1"), netip.MustParsePrefix("192.0.2.0/24"), 0)
	expectAllocations(t, "structs", order{"ada", now, 7}, padded{true, 1, [20]int16{3}}, 0)
	expectAllocations(t, "a struct with a string", padded{}, order{"ada", now, 7}, 1)
}

func TestSplitsAndMergesAllocateNothing(t *testing.T) {
	eachLayout(t, numbers.growAndShrink, texts.growAndShrink)
}

func (e entries[K, V]) growAndShrink(t *testing.T) {
	const count = 5000
	keys, values := make([]K, count), make([]V, count)
	for i := range keys {
		keys[i], values[i] = e.key(i*1237%count), e.value(i, 0)
	}
	eachFace(t, func(t *testing.T, m face[K, V]) {
		// A collection, or a move to another processor, leaves the pools to fill again.
		if got := testing.AllocsPerRun(3, func() {
			for i, k := range keys {
				m.set(k, values[i])
			}
			for _, k := range keys {
				m.delete(k)
			}
		}); got > count/200 {
			t.Errorf("%d inserts and deletes allocate %v times", count, got)
		}
	})
}
