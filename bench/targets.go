package main

import (
	"fmt"
	"slices"
	"strings"
)

// A target is a floor to hold and a goal to tune toward.
type target struct {
	label       string
	suite, op   string
	inputs      group
	sizes       []int
	metric      metric
	floor, goal float64
}

// A group is the inputs that a target is set for, and others like them.
type group struct{ main, others []string }

// A metric turns a cell into the figure that a target is about.
type metric struct {
	of           func(cell) (float64, bool)
	unit         string
	lessIsBetter bool
}

// speedAgainst is how many times as fast we are as the best of the others.
func speedAgainst(others ...string) metric {
	return metric{unit: "x", of: func(c cell) (float64, bool) {
		var leads []float64
		for _, other := range others {
			lead, ran := c.lead(other)
			if !ran {
				return 0, false
			}
			leads = append(leads, lead)
		}
		return slices.Min(leads), true
	}}
}

// costAgainst is our time or size as a multiple of another's.
func costAgainst(other string) metric {
	return metric{unit: "x", lessIsBetter: true, of: func(c cell) (float64, bool) {
		lead, ran := c.lead(other)
		return 1 / lead, ran
	}}
}

// excessAgainst is costAgainst for what our bytes exceed a fixed allowance by.
func excessAgainst(other string, allowance float64) metric {
	return metric{unit: "x", lessIsBetter: true, of: func(c cell) (float64, bool) {
		theirs, ran := c.Others[other]
		return max(c.Ours-allowance, 0) / theirs, ran
	}}
}

func amount(unit string, perUnit float64) metric {
	return metric{unit: unit, lessIsBetter: true, of: func(c cell) (float64, bool) { return c.Ours / perUnit, true }}
}

func (m metric) format(x float64) string { return number(x) + m.unit }

func (m metric) reaches(x, bound float64) bool {
	return m.lessIsBetter && x <= bound || !m.lessIsBetter && x >= bound
}

type section struct {
	title   string
	targets []target
}

func targetSections() []section {
	var (
		ints    = group{[]string{"uniform"}, []string{"dense", "clustered", "timestamps"}}
		random  = group{ints.main, []string{"dense", "clustered"}}
		uniform = group{main: ints.main}
		texts   = group{[]string{"words", "paths"}, []string{"urls", "prefix200"}}
		paths   = group{main: []string{"paths"}}
		mixed   = group{ints.main, paths.main}
		both    = group{slices.Concat(ints.main, texts.main), slices.Concat(ints.others, texts.others)}
		ids     = group{main: []string{collectorInput}}

		small, large, huge = []int{thousand}, []int{million, 10 * million}, []int{10 * million}

		speed, bytes      = speedAgainst(tidwall), amount(" B", 1)
		megabytes, millis = amount(" MB", 1e6), amount(" ms", 1e6)
	)
	return []section{
		{"unsync.Map against tidwall/btree", []target{
			{"uint64 hit", "unsync", "hit", ints, large, speed, 3.5, 5},
			{"uint64 miss", "unsync", "miss", ints, large, speed, 3.5, 5},
			{"uint64 hit, 1k entries", "unsync", "hit", ints, small, speed, 3.5, 6},
			{"uint64 random insert", "unsync", "insert", random, large, speed, 1.8, 3},
			{"uint64 random delete", "unsync", "delete", ints, large, speed, 1.8, 3},
			{"uint64 ascending insert", "unsync", "ascending", ints, large, speed, 3, 6},
			{"string hit", "unsync", "hit", texts, large, speed, 2.5, 4},
			{"string random insert", "unsync", "insert", texts, large, speed, 1.7, 3},
			{"string random delete", "unsync", "delete", texts, large, speed, 1.7, 3},
			{"uint64 full scan", "unsync", "scan", ints, large, speed, 1.5, 3},
			{"uint64 64-entry range", "unsync", "range64", ints, large, speed, 1.5, 3},
			{"GetMany against a loop", "unsync", "getmany", ints, huge, speed, 8, 15},
			{"bytes per uint64 pair, random", "unsync", "bytes", ints, large, bytes, 28, 23},
			{"bytes per uint64 pair, ascending", "unsync", "bytes-ascending", ints, large, bytes, 20, 19},
			{"bytes per path, against the peer's", "unsync", "bytes", paths, large, costAgainst(tidwall), 0.65, 0.5},
		}},
		{"bbtree.Map", []target{
			{"read time against unsync.Map", "map", "hit", both, large, costAgainst("unsync"), 1.25, 1.05},
			{"write time against unsync.Map", "map", "insert", both, large, costAgainst("unsync"), 1.6, 1.2},
			{"reads, two goroutines against one", "threads", "reads", mixed, large, speedAgainst(oneGoroutine), 1.8, 1.95},
			{"writes, two goroutines against one", "threads", "writes", mixed, large, speedAgainst(oneGoroutine), 1.6, 1.9},
			{"95/5 mix against the better peer", "threads", "mix95", mixed, large, speedAgainst(lockedTidwall, skiplist), 3, 6},
			{"50/50 mix against the better peer", "threads", "mix50", mixed, large, speedAgainst(lockedTidwall, skiplist), 3, 6},
		}},
		{"The collector, string entries", []target{
			{"Go heap held", "collector", "heap", ids, huge, amount(" KB", 1<<10), 1024, 256},
			{"collection time against an empty program's", "collector", "collection", ids, huge, costAgainst(emptyProgram), 1.2, 1},
			{"allocations of Get, Set and Delete", "collector", "allocations", ids, huge, amount("", 1), 0, 0},
		}},
		{"Files, uint64 pairs", []target{
			{"read time against the memory Map", "file", "hit", uniform, huge, costAgainst("map"), 1.15, 1},
			{"write time against the memory Map", "stores", "insert", uniform, huge, costAgainst("map"), 2.5, 1.5},
			{"random writes against bbolt", "stores", "overwrite", uniform, huge, speedAgainst(bbolt), 20, 40},
			{"random writes against buntdb", "stores", "overwrite", uniform, huge, speedAgainst(buntdb), 8, 20},
			{"hit against bbolt", "stores", "hit", uniform, huge, speedAgainst(bbolt), 6, 12},
			{"verified Open against inserting again", "stores", "open", uniform, huge, speedAgainst(reinsertion), 30, 100},
			{"longest write, a bound on the closed gate", "stores", "write-longest", uniform, huge, millis, 50, 5},
			{"p99.9 of a write during checkpoints", "stores", "write-p99.9", uniform, huge, amount(" µs", 1e3), 200, 20},
			{"size after Close against the bytes in use", "stores", "size", uniform, huge, costAgainst(inUse), 1.25, 1.05},
			{"Open after a kill, time against inserting again", "stores", "recover", uniform, huge, costAgainst(reinsertion), 0.5, 0.1},
			{"bytes written for each of 1,000 overwrites a second", "stores", "written", uniform, huge, amount(" kB", 1e3), 6, 1.5},
			{"anonymous memory under overwrites, less 64 MB, against the bytes in use", "stores", "memory-overwrite", uniform, huge, excessAgainst(inUse, 64e6), 2, 1.25},
			{"file under churn, less 64 MB, against the bytes in use", "stores", "file-churn", uniform, huge, excessAgainst(inUse, 64e6), 3, 2},
		}},
		{"Files, loads of 1 GB and large values", []target{
			{"anonymous memory, loading ascending pairs", "stores", "memory-ascending", uniform, huge, megabytes, 192, 64},
			{"anonymous memory, loading 500 B values", "stores", "memory-500", uniform, huge, megabytes, 192, 64},
			{"anonymous memory, loading 900 B values", "stores", "memory-900", uniform, huge, megabytes, 192, 64},
			{"log, loading ascending pairs", "stores", "log-ascending", uniform, huge, megabytes, 192, 64},
			{"log, loading 500 B values", "stores", "log-500", uniform, huge, megabytes, 192, 64},
			{"log, loading 900 B values", "stores", "log-900", uniform, huge, megabytes, 192, 64},
			{"file under churn of 1.1 kB values, less 64 MB, against the bytes in use", "stores", "file-churn-1100", uniform, huge, excessAgainst(inUse, 64e6), 3, 2},
			{"longest write in a steady churn of 1.1 kB values", "stores", "longest-1100", uniform, huge, millis, 50, 5},
		}},
		{"Packed files", []target{
			{"bytes per dense uint64 pair", "packed", "bytes", group{main: []string{"dense"}}, large, bytes, 4, 2.5},
			{"size of paths against the sorted text", "packed", "bytes", group{paths.main, []string{"geoip"}}, large, costAgainst(sortedText), 0.6, 0.35},
			{"hit time against unsync.Map", "packed", "hit", group{[]string{"uniform", "paths", "geoip"}, []string{"dense", "words"}}, large, costAgainst("unsync"), 1.5, 1},
		}},
		{"Collections and bbdump", []target{
			{"cut against a full scan, caches cold", "sets", "cut", uniform, huge, speedAgainst("scan"), 1000, 1000},
			{"cut against a full scan, caches warm", "sets", "cut-warm", uniform, huge, speedAgainst("scan"), 1000, 1000},
			{"bytes per key of a uint64 set", "sets", "bytes", uniform, large, bytes, 16, 16},
			{"bbdump check, time against Open", "bbdump", "check", uniform, huge, costAgainst("open"), 5, 5},
			{"bbdump stats, time against Open", "bbdump", "stats", uniform, huge, costAgainst("open"), 5, 5},
		}},
	}
}

// A score is a target's figure in one cell.
type score struct {
	place
	value float64
}

func (t target) scores(cells []cell, inputs []string, anySize bool) (scores []score) {
	for _, c := range cells {
		if c.Suite == t.suite && c.Op == t.op && slices.Contains(inputs, c.Input) && (anySize || slices.Contains(t.sizes, c.Size)) {
			if value, ok := t.metric.of(c); ok {
				scores = append(scores, score{c.place, value})
			}
		}
	}
	return scores
}

func (t target) worst(scores []score) score {
	worst := scores[0]
	for _, s := range scores {
		if !t.metric.reaches(s.value, worst.value) {
			worst = s
		}
	}
	return worst
}

func (t target) verdict(value float64) string {
	switch {
	case t.metric.reaches(value, t.goal):
		return "goal"
	case t.metric.reaches(value, t.floor):
		return "floor"
	}
	return "missed"
}

// row returns the target's line of the table, or nil if it was not measured. A
// figure at another size than the target's is shown if there is no other, but
// not judged.
func (t target) row(cells []cell) []string {
	scores, verdict := t.scores(cells, t.inputs.main, false), "other size"
	if scores != nil {
		verdict = t.verdict(t.worst(scores).value)
	} else if scores = t.scores(cells, t.inputs.main, true); scores == nil {
		return nil
	}
	var measured []string
	for _, s := range scores {
		where := sizeName(s.Size)
		if len(t.inputs.main) > 1 {
			where = s.Input + " " + where
		}
		measured = append(measured, fmt.Sprintf("%s (%s)", t.metric.format(s.value), where))
	}
	var elsewhere string
	if others := t.scores(cells, t.inputs.others, false); others != nil {
		worst := t.worst(others)
		elsewhere = fmt.Sprintf("%s (%s): %s", t.metric.format(worst.value), worst.Input, t.verdict(worst.value))
	}
	return []string{t.label, strings.Join(measured, ", "), t.metric.format(t.floor), t.metric.format(t.goal), verdict, elsewhere}
}

func targetTables(cells []cell) (tables []table) {
	for _, s := range targetSections() {
		t := table{header: []string{s.title, "Measured", "Floor", "Goal", "Reached", "Worst other input"}}
		for _, target := range s.targets {
			if row := target.row(cells); row != nil {
				t.rows = append(t.rows, row)
			}
		}
		tables = append(tables, t)
	}
	return tables
}
