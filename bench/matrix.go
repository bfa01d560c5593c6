package main

import (
	"fmt"
	"slices"
)

// The matrix is every operation through every face, beside the peers.

// loops are a contender's timed loops by name. Each returns a digest of what it
// read, which must be the same for all contenders.
type loops[K, V any] map[string]func(batch[K, V]) uint64

// A contender is a face or a peer, as it is known before it is opened.
type contender[K, V any] struct {
	name string
	ours bool                 // a face, whose suite has its name
	runs func(op string) bool // whether it is timed at an operation
	open func() *instance[K, V]
}

// An instance is a contender's map, empty at first.
type instance[K, V any] struct {
	*contender[K, V]
	loops  loops[K, V]
	len    func() int
	clear  func()
	bytes  func() int64 // nil if they are on the Go heap
	freeze func()       // if not nil, makes the loops that read, once the map is full
	settle func()       // if not nil, finishes background work that would slow the next contender
	close  func()       // may be nil
}

func only(ops ...string) func(string) bool {
	return func(op string) bool { return slices.Contains(ops, op) }
}

// A probe is an operation on a full map that leaves its keys as they are.
type probe[K, V any] struct {
	op, loop string
	sample   func(n int) batch[K, V] // nil for a scan, whose figure is per entry
	cost     int                     // divides the sample
}

func (d *dataset[K, V]) probes() []probe[K, V] {
	return []probe[K, V]{
		{"hit", "get", d.present, 1},
		{"miss", "get", d.absent, 1},
		{"zipf", "get", d.skewed, 2},
		{"getmany", "getmany", d.present, 1},
		{"min", "min", d.present, 4},
		{"ceiling", "ceiling", d.absent, 4},
		{"floor", "floor", d.absent, 4},
		{"seek", "seek", d.absent, 4},
		{"at", "at", d.present, 4},
		{"rank", "rank", d.present, 4},
		{"range64", "range", d.ranges, 16},
		{"scan", "scan", nil, 1},
		{"backward", "backward", nil, 1},
		{"cursor", "cursor", nil, 1},
		{"overwrite", "set", d.rewritten, 2},
		{"update", "update", d.rewritten, 4},
	}
}

// A phase is an operation that grows or shrinks a map. Its figure is the mean
// over the whole way.
type phase[K, V any] struct {
	op, loop string
	order    func() batch[K, V]
}

// A life is a map's way from empty to full, and perhaps back.
type life[K, V any] struct {
	grow, shrink phase[K, V]
	probes       []probe[K, V]
	mainOnly     bool // runs on the main inputs up to 1M, unless operations are named
}

func (d *dataset[K, V]) lives() []life[K, V] {
	type by = phase[K, V]
	return []life[K, V]{
		{grow: by{"insert", "set", d.arrival}, probes: d.probes(), shrink: by{"delete", "delete", d.shuffled}},
		{grow: by{"ascending", "set", d.ascending}, shrink: by{"popmin", "popmin", d.ascending}},
		{grow: by{"load", "load", d.ascending}, shrink: by{"popmax", "popmax", d.ascending}},
		{grow: by{"setmany", "setmany", d.arrival}, mainOnly: true},
		{grow: by{"descending", "set", d.descending}, mainOnly: true},
		{grow: by{"sawtooth", "set", d.sawtooth}, mainOnly: true},
		{grow: by{"", "set", d.window}, shrink: by{"window", "slide", d.slide}, mainOnly: true},
	}
}

// baselines are the faces that others have targets against.
var baselines = map[string]string{"map": "unsync", "file": "map", "packed": "unsync"}

type matrix[K, V any] struct {
	*dataset[K, V]
	contenders []*contender[K, V]
}

func runMatrix[K, V any](d *dataset[K, V], peers []*contender[K, V]) {
	m := matrix[K, V]{d, append(faces(d), peers...)}
	for _, l := range d.lives() {
		if !l.mainOnly || d.main && d.Size <= million || d.op.pattern != nil {
			m.live(l)
		}
	}
	m.weigh("bytes", d.arrival)
	m.weigh("bytes-ascending", d.ascending)
	runPacked(d)
}

// timed reports whether the filters ask for c's figure at op.
func (m matrix[K, V]) timed(c *contender[K, V], op string) bool {
	if op == "" || !c.runs(op) {
		return false
	}
	return slices.ContainsFunc(m.contenders, func(face *contender[K, V]) bool {
		compared := m.peer.MatchString(c.name) && (!c.ours || c.name == baselines[face.name])
		return face.ours && face.runs(op) && m.wants(face.name, op) && (c == face || compared)
	})
}

func (m matrix[K, V]) live(l life[K, V]) {
	var all, repeating []*instance[K, V]
	for _, c := range m.contenders {
		inPhase := m.timed(c, l.grow.op) || m.timed(c, l.shrink.op)
		if inPhase || slices.ContainsFunc(l.probes, func(p probe[K, V]) bool { return m.timed(c, p.op) }) {
			in := m.start(c)
			defer in.stop()
			if all = append(all, in); inPhase {
				repeating = append(repeating, in)
			}
		}
	}
	if all == nil {
		return
	}
	shrinking := m.timedAt(all, l.shrink.op)
	growth, shrinkage := m.newRace(m.at("", l.grow.op)), m.newRace(m.at("", l.shrink.op))
	var entering, leaving batch[K, V]
	passes := m.passes()
	for pass := range passes {
		if pass == 0 || m.memorable() {
			if entering = m.dealt(pass, l.grow.order); shrinking != nil {
				leaving = m.dealt(pass, l.shrink.order)
			}
		}
		last, growing := pass == passes-1, repeating
		if last {
			growing = all
		}
		for _, in := range growing {
			in.clear()
		}
		m.advance(growth, growing, l.grow, entering, pass)
		for _, in := range growing {
			if in.len() != entering.len() {
				must(fmt.Errorf("%v: %s has %d entries, not %d", growth.place, in.name, in.len(), entering.len()))
			}
		}
		if last {
			m.publish(growth.Op, "ns", growth.times())
			m.probeAll(all, l.probes)
		}
		m.advance(shrinkage, shrinking, l.shrink, leaving, pass)
	}
	m.publish(shrinkage.Op, "ns", shrinkage.times())
}

func (m matrix[K, V]) start(c *contender[K, V]) *instance[K, V] {
	in := c.open()
	in.contender = c
	return in
}

func (in *instance[K, V]) stop() {
	if in.close != nil {
		in.close()
	}
}

// rest keeps the background work that n operations caused out of others' time.
func (in *instance[K, V]) rest(n int) {
	if in.settle != nil && n >= 10*thousand {
		in.settle()
	}
}

func (m matrix[K, V]) timedAt(all []*instance[K, V], op string) (timed []*instance[K, V]) {
	for _, in := range all {
		if m.timed(in.contender, op) {
			timed = append(timed, in)
		}
	}
	return timed
}

// passes returns how often a life is lived. A run is one whole life or several,
// except where that would take too long: then one life is shared out among the runs.
func (m matrix[K, V]) passes() int {
	if m.Size > million || m.len() > 200*thousand && m.Input != "uniform" {
		return 1
	}
	return m.runs * max(m.sampleSize()/m.len()/2, 1)
}

// advance takes the maps through a phase.
func (m matrix[K, V]) advance(r *race, maps []*instance[K, V], p phase[K, V], b batch[K, V], pass int) {
	parts := 1
	if m.passes() == 1 {
		parts = 2 * m.runs
	}
	for i := range parts {
		// Runs get their parts from both ends, so each has the same mean size of map.
		run := (pass + min(i, parts-1-i)) % m.runs
		r.heat()
		for _, in := range maps {
			part, loop := b.part(i, parts), in.loops[p.loop]
			if m.timed(in.contender, p.op) {
				r.time(in.name, run, part.len(), func() uint64 { return loop(part) })
			} else {
				loop(part)
			}
			in.rest(part.len())
		}
	}
}

func (m matrix[K, V]) probeAll(all []*instance[K, V], probes []probe[K, V]) {
	for _, in := range all {
		if in.freeze != nil {
			in.freeze()
		}
	}
	for _, p := range probes {
		if timed := m.timedAt(all, p.op); timed != nil {
			m.probe(timed, p)
		}
	}
}

// fitsCache reports whether a map in steady use might stay in the CPU's caches.
func (m matrix[K, V]) fitsCache() bool { return m.Size <= million && m.slow == 0 }

// probe times samples. The previous contender has filled the caches, so each
// sample comes after another that is not timed, and a scan if that helps.
func (m matrix[K, V]) probe(timed []*instance[K, V], p probe[K, V]) {
	parts := 2 * min(m.runs, 10)
	ops := max(m.sampleSize()/p.cost, 1)
	var pool batch[K, V]
	if p.sample != nil {
		pool = p.sample(parts * ops)
	} else { // A scan is made once for each element of its batch.
		scans := max(4*ops/m.len(), 1)
		pool, ops = m.present(parts*scans), scans*m.len()
	}
	r := m.newRace(m.at("", p.op))
	for run := range m.runs {
		r.heat()
		for _, in := range timed {
			loop, sample := in.loops[p.loop], pool.part((2*run+1)%parts, parts)
			if m.fitsCache() {
				in.loops["scan"](batch[K, V]{ranks: []int{0}})
			}
			if p.sample != nil {
				loop(pool.part(2*run%parts, parts))
			}
			r.time(in.name, run, ops, func() uint64 { return loop(sample) })
			in.rest(sample.len())
		}
	}
	m.publish(p.op, "ns", r.times())
}

// weigh measures the bytes per entry of maps that are filled in some order.
func (m matrix[K, V]) weigh(op string, order func() batch[K, V]) {
	var entries batch[K, V]
	weights := figures{}
	for _, c := range m.contenders {
		if !m.timed(c, op) {
			continue
		}
		if entries.len() == 0 {
			entries = order()
		}
		weights[c.name] = m.weighOne(c, entries) / float64(entries.len())
	}
	m.publish(op, "B", weights)
}

func (m matrix[K, V]) weighOne(c *contender[K, V], entries batch[K, V]) float64 {
	in := m.start(c)
	defer in.stop()
	in.loops["set"](entries)
	if in.bytes != nil {
		return float64(in.bytes())
	}
	full := heapBytes()
	in.clear()
	total := full - heapBytes()
	for i, k := range entries.keys { // A heap map also keeps these alive.
		keyBytes, _ := indirectBytes(k)
		valueBytes, _ := indirectBytes(entries.values[i])
		total += float64(keyBytes + valueBytes)
	}
	return total
}

// publish records a cell for each face that was asked for.
func (m matrix[K, V]) publish(op, unit string, all figures) {
	for _, face := range m.contenders {
		if _, ran := all[face.name]; !ran || !face.ours || !m.wants(face.name, op) {
			continue
		}
		c := m.cell(face.name, op, tidwall)
		c.Unit, c.Ours, c.Others = unit, all[face.name], figures{}
		for _, other := range m.contenders {
			beside := !other.ours && (face.name == "unsync" || other.name == tidwall || other.name == tidwallNoCopy)
			if figure, ran := all[other.name]; ran && (beside || other.name == baselines[face.name]) {
				c.Others[other.name] = figure
			}
		}
		m.record(c)
	}
}
