package wholestore

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	maxWriters = 4
	maxValue   = 4 * mib
)

// A plan is all that a seed fixes in advance. A zero setting is left out.
type plan struct {
	seed                    uint64
	limit, maxUnsaved, disk int64
	syncAlways              bool
	syncEvery               time.Duration
	phases                  []phase
}

type phase struct {
	lean      lean
	table     int   // the map that gets most of the writes
	sizes     sizes // of the values
	scattered bool  // new keys do not ascend
	writers   int
	work      int64 // bytes to load, or effort to spend
	ending    ending
}

// A lean is what a phase mostly does.
type lean string

const (
	mix   lean = "mix"   // every call there is
	load  lean = "load"  // new keys only
	churn lean = "churn" // overwrites
	fill  lean = "fill"  // new keys until they are refused
	cache lean = "cache" // new keys, for which the oldest make room
	purge lean = "purge" // most entries go, and their space must come back
)

// An ending is what happens to the store after a phase.
type ending string

const (
	carryOn     ending = "carry on"
	save        ending = "checkpoint"
	reopen      ending = "reopen"
	killWriting ending = "kill while writing"
	killClosing ending = "kill while closing"
)

type sizes struct{ least, most uint32 }

func (s sizes) mean() int64 { return int64(s.least+s.most) / 2 }

var valueSizes = []sizes{
	{0, 0}, {0, 16}, {0, 400}, {200, 200}, {500, 1500}, {900, 900},
	{2 * kib, 20 * kib}, {16*kib + 1, 16*kib + 1}, {20 * kib, 200 * kib}, {256 * kib, maxValue},
}

func drawPlan(seed uint64) plan {
	r := rand.New(rand.NewPCG(seed, 0))
	p := plan{seed: seed}
	if oneIn(r, 3) {
		p.limit = between(r, mib, 128*mib)
	}
	if oneIn(r, 3) {
		p.maxUnsaved = between(r, mib, 64*mib)
	}
	if oneIn(r, 3) {
		p.disk = between(r, 4, 200) * mib
	}
	if p.syncAlways = oneIn(r, 4); !p.syncAlways {
		p.syncEvery = pick(r, 0, 10*time.Millisecond, time.Hour)
	}
	leans := []lean{mix, mix, load, load, churn, cache, purge}
	if p.room() > 0 {
		leans = []lean{mix, mix, load, churn, fill, fill, cache}
	}
	for range 3 + r.IntN(3) {
		ph := drawPhase(r, pick(r, leans...))
		p.phases = append(p.phases, ph)
		if ph.lean == fill && !oneIn(r, 3) {
			p.phases = append(p.phases, drawPhase(r, purge))
		}
	}
	p.phases = append(p.phases, drawPhase(r, purge))
	return p
}

func drawPhase(r *rand.Rand, lean lean) phase {
	ph := phase{
		lean:      lean,
		table:     r.IntN(tableCount),
		sizes:     pick(r, valueSizes...),
		scattered: oneIn(r, 2),
		writers:   pick(r, 1, 1, 1, 2, maxWriters),
		work:      between(r, 16*mib, 256*mib),
		ending:    pick(r, carryOn, carryOn, save, reopen, killWriting, killWriting, killClosing),
	}
	if width := layouts[ph.table].width; width > 0 {
		ph.sizes = sizes{width, width}
	}
	switch lean {
	case load:
		ph.work = pick(r, between(r, 4*mib, 64*mib), between(r, 240*mib, 400*mib))
		// The bound on memory does not cover small values in random order.
		ph.scattered = ph.scattered && ph.sizes.least >= 500
	case cache, purge:
		ph.scattered = false
		ph.writers = 1
	}
	return ph
}

// room returns the tighter of the limit and the disk, or 0 if there is neither.
func (p plan) room() int64 {
	if p.limit > 0 && p.disk > 0 {
		return min(p.limit, p.disk)
	}
	return max(p.limit, p.disk)
}

// shortened returns the plan with little work, and no kill.
func (p plan) shortened() plan {
	p.limit = min(p.limit, 4*mib)
	p.phases = slices.Clone(p.phases)
	for i := range p.phases {
		ph := &p.phases[i]
		ph.work = min(ph.work, 4*mib)
		if ph.ending == killWriting || ph.ending == killClosing {
			ph.ending = reopen
		}
	}
	return p
}

func (p plan) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "seed %d: limit %d, max unsaved %d, disk %d, sync always %t, sync every %v",
		p.seed, p.limit, p.maxUnsaved, p.disk, p.syncAlways, p.syncEvery)
	for i, ph := range p.phases {
		fmt.Fprintf(&b, "\nphase %d: %s %s, values of %d to %d, scattered %t, writers %d, work %d MiB, then %s",
			i+1, ph.lean, layouts[ph.table].name, ph.sizes.least, ph.sizes.most, ph.scattered, ph.writers, ph.work/mib, ph.ending)
	}
	return b.String()
}

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// between draws from least to most, with each order of magnitude as likely.
func between(r *rand.Rand, least, most int64) int64 {
	return min(most, int64(float64(least)*math.Pow(float64(most+1)/float64(least), r.Float64())))
}
