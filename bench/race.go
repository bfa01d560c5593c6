package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// A race times several contenders at the same work, and checks that they agree
// on its outcome.
type race struct {
	place
	tallies   map[string][]tally // by contender, then by run
	runs      int
	summarize func([]float64) float64

	// The first contender of a heat sets the digest that the others must match.
	first  string
	digest uint64
}

type tally struct {
	elapsed time.Duration
	ops     int
}

func (s *session) newRace(p place) *race {
	return &race{place: p, runs: s.runs, summarize: s.summarize, tallies: map[string][]tally{}}
}

// heat starts a new piece of work, which each contender then does in turn.
func (r *race) heat() { r.first = "" }

// time adds work of ops operations to one run of a contender. The work returns
// a digest of all that it read.
func (r *race) time(who string, run, ops int, work func() uint64) {
	if r.tallies[who] == nil {
		r.tallies[who] = make([]tally, r.runs)
	}
	var digest uint64
	pprof.Do(context.Background(), pprof.Labels("who", who, "op", r.Op), func(context.Context) {
		start := time.Now()
		digest = work()
		r.tallies[who][run].elapsed += time.Since(start)
	})
	r.tallies[who][run].ops += ops
	if r.first == "" {
		r.first, r.digest = who, digest
	} else if digest != r.digest {
		must(fmt.Errorf("%v: %s and %s disagree, with digests %d and %d", r.place, r.first, who, r.digest, digest))
	}
}

// times returns each contender's nanoseconds for an operation.
func (r *race) times() figures {
	all := figures{}
	for who, tallies := range r.tallies {
		var times []float64
		for _, t := range tallies {
			if t.ops > 0 {
				times = append(times, float64(t.elapsed)/float64(t.ops))
			}
		}
		all[who] = r.summarize(times)
	}
	return all
}

// summarize picks the figure that stands for several runs.
func (c *config) summarize(runs []float64) float64 {
	if c.best {
		return slices.Min(runs)
	}
	return median(runs)
}

func median(xs []float64) float64 {
	slices.Sort(xs)
	return xs[len(xs)/2]
}

// An entrant is a contender in a race whose runs are all alike.
type entrant struct {
	name    string
	prepare func(run int) // not timed; may be nil
	work    func(run int) uint64
}

func timed(work func() uint64) entrant { return entrant{work: func(int) uint64 { return work() }} }

func (e entrant) after(prepare func()) entrant {
	e.prepare = func(int) { prepare() }
	return e
}

func (e entrant) named(name string) entrant {
	e.name = name
	return e
}

// contest interleaves runs of ops operations each, and records them in c. The
// first entrant is ours.
func (s *session) contest(c cell, ops int, entrants ...entrant) {
	s.repeatContest(c, ops, 1, entrants...)
}

// repeatContest is contest for work so short that a run must repeat it.
func (s *session) repeatContest(c cell, ops, repeats int, entrants ...entrant) {
	r := s.newRace(c.place)
	for heat := range s.runs * repeats {
		run := heat / repeats
		r.heat()
		for i, e := range entrants {
			if i > 0 && !s.peer.MatchString(e.name) {
				continue
			}
			if e.prepare != nil {
				e.prepare(run)
			}
			r.time(e.name, run, ops, func() uint64 { return e.work(run) })
		}
	}
	c.Unit = "ns"
	s.recordAs(c, entrants[0].name, r.times())
}

// heapBytes returns the bytes of live objects on the Go heap.
func heapBytes() float64 {
	runtime.GC()
	runtime.GC() // Pools take two to empty.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
