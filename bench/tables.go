package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A lead within this of 1 is a tie.
const tie = 0.05

func markdown(all *results) string {
	kernels := bestKernels(all.Cells)
	cells := withKernels(all.Cells, kernels)
	var text strings.Builder
	fmt.Fprintf(&text, "Measured on %s, with the %s kernels.%s\n\n", strings.Join(all.Machines, " and "), kernels, shortInputs(cells))
	add := func(title, about string, tables ...table) {
		var body strings.Builder
		for _, t := range tables {
			body.WriteString(t.markdown())
		}
		if body.String() != "" {
			fmt.Fprintf(&text, "## %s\n\n%s\n\n%s", title, about, body.String())
		}
	}
	add("Floors and goals", "A ratio is how many times as fast we are, unless its row says time or size. A row is judged by its worst figure.",
		targetTables(cells)...)

	inMatrix := where(cells, func(c cell) bool { return isFace(c.Suite) && c.Unit == "ns" && c.Others[tidwall] > 0 })
	single := where(inMatrix, func(c cell) bool { return c.Suite == "unsync" && c.Size == middleSize(inMatrix) })
	add("Every input", fmt.Sprintf("How many times as fast `unsync.Map` is as tidwall/btree, at %s entries.", sizeName(middleSize(inMatrix))),
		pivot(single, byInput, leads))
	add("Every face", "How many times as fast each face is as tidwall/btree: the median of the inputs, and the worst in brackets.",
		pivot(bySuiteThenSize(inMatrix), func(c cell) string { return c.Suite + " " + sizeName(c.Size) }, leads))
	add("Times", "Nanoseconds for an operation of `unsync.Map`, or for an entry of a scan. `tidwall` copies each string or slice that it hands out, "+
		"as we do, and `tidwall-nocopy` does not. `tidwall-load` uses `Load` for ascending keys.",
		peerTable(where(single, func(c cell) bool {
			return len(c.Others) > 1 && slices.Contains([]string{"uniform", "paths", "value100"}, c.Input)
		})))

	bySize := func(c cell) string { return c.Input + " " + sizeName(c.Size) }
	add("Collections", "How many times as fast `unsync` is as the nearest equivalent in tidwall/btree.",
		pivot(where(cells, func(c cell) bool { return c.Suite == "sets" && c.Others[tidwall] > 0 }), bySize, leads))
	add("Bytes per entry", "After random inserts. The peer's figure includes the strings and slices that it keeps alive.", sizeTable(cells))
	add("Goroutines, files and the collector", "Times are for one operation.",
		listTable(where(cells, func(c cell) bool {
			return slices.Contains([]string{"threads", "stores", "collector"}, c.Suite) || c.Op == "open-lazy" && c.Input == "uniform"
		})))
	add("bbdump", "The time of each command, as a process of its own.",
		pivot(where(cells, func(c cell) bool { return c.Suite == "bbdump" }), bySize, func(cs []cell) string { return quantity(cs[0].Ours, cs[0].Unit) }))
	add("Kernels", fmt.Sprintf("The time of `unsync.Map` against its time with %s, each taken as a share of tidwall/btree's in its own run: the median of the inputs, and the worst in brackets.", kernels),
		kernelTable(all.Cells, cells))
	add("Where we lose or tie", fmt.Sprintf("How many inputs and sizes lose to the peer, how many come within %.0f%% of it, and the worst of them.", 100*tie),
		lossTables(cells)...)
	return strings.TrimSuffix(text.String(), "\n")
}

// shortInputs names the inputs that had fewer entries than their sizes say.
func shortInputs(cells []cell) string {
	var notes []string
	for _, g := range groupBy(where(cells, func(c cell) bool { return c.Entries < c.Size }), func(c cell) place { return place{Input: c.Input, Size: c.Size} }) {
		notes = append(notes, fmt.Sprintf("%s %s has %d entries", g[0].Input, sizeName(g[0].Size), g[0].Entries))
	}
	if notes == nil {
		return ""
	}
	return " Some inputs are shorter than their sizes: " + strings.Join(notes, "; ") + "."
}

var faceNames = []string{"unsync", "map", "snapshot", "file", "packed"}

func isFace(suite string) bool { return slices.Contains(faceNames, suite) }

func byInput(c cell) string { return c.Input }
func byOp(c cell) string    { return c.Op }

func bySuiteThenSize(cells []cell) []cell {
	return slices.SortedStableFunc(slices.Values(cells), func(a, b cell) int {
		return cmp.Or(slices.Index(faceNames, a.Suite)-slices.Index(faceNames, b.Suite), a.Size-b.Size)
	})
}

// middleSize returns the largest size up to 1M, at which every input runs.
func middleSize(cells []cell) (size int) {
	for _, c := range cells {
		if c.Size <= million {
			size = max(size, c.Size)
		}
	}
	return size
}

// pivot has a row for each operation, and sums up the cells under each column.
func pivot(cells []cell, column func(cell) string, summary func([]cell) string) table {
	t := table{header: []string{""}}
	for _, g := range groupBy(cells, column) {
		t.header = append(t.header, column(g[0]))
	}
	for _, ofOp := range groupBy(cells, byOp) {
		row := make([]string, len(t.header))
		row[0] = ofOp[0].Op
		for _, g := range groupBy(ofOp, column) {
			row[slices.Index(t.header, column(g[0]))] = summary(g)
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func ratio(x float64) string {
	switch {
	case x >= 9.95:
		return fmt.Sprintf("%.0f", x)
	case x >= 1.2:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

// spread gives the median of some ratios, and the worst if there are several.
func spread(ratios []float64, worst func([]float64) float64) string {
	if len(ratios) == 1 {
		return ratio(ratios[0])
	}
	return fmt.Sprintf("%s (%s)", ratio(median(ratios)), ratio(worst(ratios)))
}

func peerLead(c cell) float64 {
	lead, _ := c.lead(c.Peer)
	return lead
}

func leads(cells []cell) string {
	var ratios []float64
	for _, c := range cells {
		ratios = append(ratios, peerLead(c))
	}
	return spread(ratios, slices.Min)
}

// kernelTable compares separate runs, so it measures each time in the peer's of that run.
func kernelTable(all, best []cell) table {
	base := map[place]float64{}
	for _, c := range best {
		base[c.place], _ = c.lead(tidwall)
	}
	baseOf := func(c cell) float64 {
		c.Kernels = best[0].Kernels
		return base[c.place]
	}
	others := where(all, func(c cell) bool {
		return c.Kernels != best[0].Kernels && c.Suite == "unsync" && c.Unit == "ns" && baseOf(c) > 0 && c.Others[tidwall] > 0
	})
	return pivot(others, func(c cell) string { return c.Kernels + " " + sizeName(c.Size) }, func(cells []cell) string {
		var ratios []float64
		for _, c := range cells {
			lead, _ := c.lead(tidwall)
			ratios = append(ratios, baseOf(c)/lead)
		}
		return spread(ratios, slices.Max)
	})
}

// peerTable gives the figures themselves, with a column for each peer.
func peerTable(cells []cell) table {
	peers := figures{}
	for _, c := range cells {
		maps.Copy(peers, c.Others)
	}
	names := slices.Sorted(maps.Keys(peers))
	t := table{header: append([]string{"", "Input", "bbtree"}, names...)}
	for _, c := range cells {
		row := []string{c.Op, c.Input, number(c.Ours)}
		for _, name := range names {
			row = append(row, numberIfAny(c.Others[name]))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func numberIfAny(x float64) string {
	if x == 0 {
		return ""
	}
	return number(x)
}

func sizeTable(cells []cell) table {
	t := table{header: []string{"Input", "unsync", tidwall, "packed", "sorted text"}}
	sizes := where(cells, func(c cell) bool { return c.Op == "bytes" && isFace(c.Suite) })
	for _, g := range groupBy(where(sizes, func(c cell) bool { return c.Size == middleSize(sizes) }), byInput) {
		all := figures{}
		for _, c := range g {
			all[c.Suite] = c.Ours
			maps.Copy(all, c.Others)
		}
		t.rows = append(t.rows, []string{g[0].Input,
			numberIfAny(all["unsync"]), numberIfAny(all[tidwall]), numberIfAny(all["packed"]), numberIfAny(all[sortedText])})
	}
	return t
}

func listTable(cells []cell) table {
	t := table{header: []string{"", "Input", "bbtree", "Beside it"}}
	for _, c := range cells {
		var others []string
		for _, name := range slices.Sorted(maps.Keys(c.Others)) {
			others = append(others, name+" "+quantity(c.Others[name], c.Unit))
		}
		t.rows = append(t.rows, []string{c.Suite + " " + c.Op, c.Input + " " + sizeName(c.Size), quantity(c.Ours, c.Unit), strings.Join(others, ", ")})
	}
	return t
}

// quantity formats x in the largest unit that it fills.
func quantity(x float64, unit string) string {
	for _, larger := range map[string][]string{"ns": {"µs", "ms", "s"}, "B": {"kB", "MB", "GB"}}[unit] {
		if x >= 1000 {
			x, unit = x/1000, larger
		}
	}
	return strings.TrimSpace(number(x) + " " + unit)
}

// lossTables have a row for each operation that does not always beat its peer.
func lossTables(cells []cell) (tables []table) {
	raced := bySuiteThenSize(where(cells, func(c cell) bool { return peerLead(c) > 0 }))
	for _, g := range groupBy(raced, func(c cell) bool { return isFace(c.Suite) }) {
		t := pivot(g, func(c cell) string { return c.Suite }, losses)
		t.header[0] = "Lost+tied/raced, worst"
		t.rows = slices.DeleteFunc(t.rows, func(row []string) bool { return strings.Join(row[1:], "") == "" })
		if len(t.rows) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func losses(cells []cell) string {
	behind := where(cells, func(c cell) bool { return peerLead(c) < 1+tie })
	if behind == nil {
		return ""
	}
	lost := len(where(behind, func(c cell) bool { return peerLead(c) < 1-tie }))
	worst := slices.MinFunc(behind, func(a, b cell) int { return cmp.Compare(peerLead(a), peerLead(b)) })
	return fmt.Sprintf("%d+%d/%d, %s (%s %s)", lost, len(behind)-lost, len(cells), ratio(peerLead(worst)), worst.Input, sizeName(worst.Size))
}
