package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/offheap-go/bbtree/simd"
)

// A place says what a cell measured.
type place struct {
	Kernels string
	Suite   string
	Op      string
	Input   string
	Size    int // as asked for
}

func (p place) at(suite, op string) place {
	p.Suite, p.Op = suite, op
	return p
}

func (p place) String() string {
	return fmt.Sprintf("%s %s %s %s", p.Suite, p.Op, p.Input, sizeName(p.Size))
}

// figures are measurements by contender. Less is better in every unit.
type figures map[string]float64

// A cell is one of our figures, with those of the others in the same runs.
type cell struct {
	place
	Entries int // under Size if the input has no more
	Unit    string
	Ours    float64
	Others  figures `json:",omitempty"`
	Peer    string  `json:",omitempty"` // which of the others we set out to beat
}

// lead returns how many times better than another we are, or false if it did
// not run.
func (c cell) lead(other string) (float64, bool) {
	theirs, ok := c.Others[other]
	return theirs / c.Ours, ok && c.Ours > 0
}

func (c cell) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%-9s %-16s %-10s %4s %8s %-3s", c.Suite, c.Op, c.Input, sizeName(c.Size), number(c.Ours), c.Unit)
	names := slices.Sorted(maps.Keys(c.Others))
	if i := slices.Index(names, c.Peer); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, c.Peer)
	}
	for _, name := range names {
		fmt.Fprintf(&line, " | %s %s", name, number(c.Others[name]))
		if lead, ok := c.lead(name); ok {
			fmt.Fprintf(&line, " %.2fx", lead)
			if name == c.Peer && lead < 1 {
				line.WriteString(" LOSES")
			}
		}
	}
	return line.String()
}

// number formats x to three digits or more.
func number(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// results are what is saved.
type results struct {
	Machines []string
	Cells    []cell
}

func (s *session) record(c cell) {
	c.Kernels = kernelsName()
	s.results.Cells = append(s.results.Cells, c)
	fmt.Fprintln(s.out, c)
}

// recordAs records the figure of the contender named ours, beside the rest.
func (s *session) recordAs(c cell, ours string, all figures) {
	c.Ours, c.Others = all[ours], maps.Clone(all)
	delete(c.Others, ours)
	s.record(c)
}

// mergeFile adds saved results, whose cells replace those of the same place.
func (r *results) mergeFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var saved results
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("%s does not hold saved results: %w", path, err)
	}
	if len(saved.Cells) == 0 {
		return fmt.Errorf("%s holds no results", path)
	}
	for _, machine := range saved.Machines {
		if !slices.Contains(r.Machines, machine) {
			r.Machines = append(r.Machines, machine)
		}
	}
	for _, c := range saved.Cells {
		if i := slices.IndexFunc(r.Cells, func(old cell) bool { return old.place == c.place }); i >= 0 {
			r.Cells[i] = c
		} else {
			r.Cells = append(r.Cells, c)
		}
	}
	return nil
}

func describeMachine() string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s",
		cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// kernelsName tells a purego build from the Go kernels of an ordinary one.
func kernelsName() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" && slices.Contains(strings.Split(setting.Value, ","), "purego") {
				return "purego"
			}
		}
	}
	return simd.Level().String()
}
