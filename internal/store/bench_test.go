package store

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// BenchmarkGateClosed measures how long writers are shut out: for a cut beside a
// busy writer, and for handing back a zone.
func BenchmarkGateClosed(b *testing.B) {
	const entries = 10_000_000
	s := must(Open(filepath.Join(b.TempDir(), fileName), Options{}))
	defer s.Close()
	m := must(s.OpenMap("m", wordsType, false))
	for k := range uint64(entries) {
		check(b, put(m, word(k), word(k)))
	}
	var cuts, handBacks []time.Duration
	for b.Loop() {
		var writer sync.WaitGroup
		var done atomic.Bool
		writer.Go(func() {
			for !done.Load() && put(m, word(rand.Uint64N(entries)), word(0)) == nil {
			}
		})
		for range 100 {
			time.Sleep(time.Millisecond)
			s.saving.Lock()
			s.mu.Lock()
			start := time.Now()
			s.cut(&replacement{})
			cuts = append(cuts, time.Since(start))
			s.mu.Unlock()
			s.saving.Unlock()
		}
		done.Store(true)
		writer.Wait()

		s.saving.Lock()
		s.prepare()
		_, err := s.cutAndCommit(&replacement{})
		check(b, err)
		check(b, s.image.HandBack(true, func(release func()) bool {
			start := time.Now()
			release()
			handBacks = append(handBacks, time.Since(start))
			return true
		}))
		s.saving.Unlock()
	}
	for name, times := range map[string][]time.Duration{"cut": cuts, "handback": handBacks} {
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs/"+name)
		b.ReportMetric(float64(times[len(times)-1].Microseconds()), "max-µs/"+name)
	}
}
