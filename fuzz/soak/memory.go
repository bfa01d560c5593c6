package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

const (
	periods          = 20
	samplesPerPeriod = 20
)

// A sample is the bytes in use: the map's slots, its arena's address space and the Go heap.
type sample struct{ used, mapped, heap int64 }

func (s sample) plus(t sample) sample {
	return sample{s.used + t.used, s.mapped + t.mapped, s.heap + t.heap}
}

func mean(samples []sample) (sum sample) {
	for _, s := range samples {
		sum = sum.plus(s)
	}
	count := int64(len(samples))
	return sample{sum.used / count, sum.mapped / count, sum.heap / count}
}

// watch samples the memory at even intervals, and prints each period's mean.
func watch(ctx context.Context, out io.Writer, m *bbtree.Map[string, string], steps *atomic.Int64, length time.Duration) (samples []sample) {
	fmt.Fprintf(out, "%8s %12s %9s %9s %8s %9s %8s\n", "time", "steps", "entries", "snapshots", "used MB", "mapped MB", "heap MB")
	start := time.Now()
	for len(samples) < periods*samplesPerPeriod {
		due := start.Add(length / (periods * samplesPerPeriod) * time.Duration(len(samples)+1))
		select {
		case <-ctx.Done():
			return samples
		case <-time.After(time.Until(due)):
		}
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		stats := m.Stats()
		samples = append(samples, sample{stats.UsedBytes, stats.MappedBytes, int64(heap.HeapInuse)})
		if len(samples)%samplesPerPeriod == 0 {
			s := mean(samples[len(samples)-samplesPerPeriod:])
			fmt.Fprintf(out, "%8v %12d %9d %9d %8d %9d %8d\n", time.Since(start).Round(time.Second),
				steps.Load(), stats.Entries, stats.Snapshots, s.used>>20, s.mapped>>20, s.heap>>20)
		}
	}
	return samples
}

// levelledOff compares the last quarter of the run with the one before. It allows
// for a tenth more, and for one chunk of the arena.
func levelledOff(samples []sample) error {
	n := len(samples)
	before, last := mean(samples[n/2:n*3/4]), mean(samples[n*3/4:])
	grew := func(from, to int64) bool { return to > from+from/10+16<<20 }
	if grew(before.used, last.used) || grew(before.mapped, last.mapped) || grew(before.heap, last.heap) {
		return fmt.Errorf("memory is still growing: from %+v to %+v bytes", before, last)
	}
	return nil
}
