package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// report prints the targets and the losses, and writes the files that were asked for.
func report(cfg *config, all *results, out io.Writer) error {
	cells := withKernels(all.Cells, bestKernels(all.Cells))
	for _, t := range append(targetTables(cells), lossTables(cells)...) {
		t.print(out)
	}
	data, err := json.MarshalIndent(all, "", "\t")
	if err != nil {
		return err
	}
	return errors.Join(
		writeIfAsked(cfg.json, string(data)+"\n"),
		writeIfAsked(cfg.markdown, markdown(all)),
		writeIfAsked(cfg.chart, chart(all)))
}

func writeIfAsked(path, content string) error {
	if path == "" {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

// bestKernels names the kernels that the tables are about.
func bestKernels(cells []cell) string {
	for _, name := range []string{"avx512", "neon", "avx2", "go"} {
		if withKernels(cells, name) != nil {
			return name
		}
	}
	return cells[0].Kernels
}

func withKernels(cells []cell, name string) []cell {
	return where(cells, func(c cell) bool { return c.Kernels == name })
}

func where(cells []cell, keep func(cell) bool) (kept []cell) {
	for _, c := range cells {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// groupBy returns the cells that share each key, in order of first appearance.
func groupBy[T comparable](cells []cell, key func(cell) T) (groups [][]cell) {
	index := map[T]int{}
	for _, c := range cells {
		if _, seen := index[key(c)]; !seen {
			index[key(c)], groups = len(groups), append(groups, nil)
		}
		groups[index[key(c)]] = append(groups[index[key(c)]], c)
	}
	return groups
}

// A table without rows is not written.
type table struct {
	header []string
	rows   [][]string
}

func (t table) print(out io.Writer) {
	if t.rows == nil {
		return
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w)
	for _, row := range slices.Concat([][]string{t.header}, t.rows) {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
}

func (t table) markdown() string {
	if t.rows == nil {
		return ""
	}
	var text strings.Builder
	rule := slices.Repeat([]string{"---"}, len(t.header))
	for _, row := range slices.Concat([][]string{t.header, rule}, t.rows) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
	}
	return text.String() + "\n"
}
