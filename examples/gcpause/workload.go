package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// A workload is a table of sessions, and a steady stream of requests for them.
type workload struct {
	entries  int
	requests int
	interval time.Duration
	garbage  int
}

type result struct {
	heapBytes    uint64
	offHeapBytes uint64
	collection   time.Duration
	collections  uint32
	latencies    []time.Duration // ascending
}

func (r result) percentile(percent float64) time.Duration {
	return r.latencies[int(percent/100*float64(len(r.latencies)-1))]
}

// sessionOf scatters the keys, as real session ids are.
func sessionOf(user int) string { return fmt.Sprintf("session:%016x", uint64(user)*0x9e3779b97f4a7c15) }

func nameOf(user int) string { return fmt.Sprint("user-", user) }

func (w workload) all(yield func(session, name string) bool) {
	for user := range w.entries {
		if !yield(sessionOf(user), nameOf(user)) {
			return
		}
	}
}

func (w workload) measure(get func(session string) (string, bool)) (r result, err error) {
	runtime.GC() // the garbage of loading is not the map's
	start := time.Now()
	runtime.GC()
	r.collection = time.Since(start)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.heapBytes = before.HeapAlloc

	r.latencies = make([]time.Duration, w.requests)
	random := rand.New(rand.NewPCG(1, 2))
	due := time.Now()
	for i := range r.latencies {
		// Latency counts from when a request is due, so a stall delays all that
		// arrive during it. Sleeping would be too coarse for the wait.
		for due = due.Add(w.interval); time.Now().Before(due); {
		}
		user := random.IntN(w.entries)
		name, _ := get(sessionOf(user))
		if name != nameOf(user) {
			return r, fmt.Errorf("%s belongs to %s, but the map says %q", sessionOf(user), nameOf(user), name)
		}
		response := append(make([]byte, 0, w.garbage), name...)
		runtime.KeepAlive(response)
		r.latencies[i] = time.Since(due)
	}
	runtime.ReadMemStats(&after)
	r.collections = after.NumGC - before.NumGC
	slices.Sort(r.latencies)
	return r, nil
}
