package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/page"
)

func (a *app) statsCommand() *cobra.Command {
	c := command("stats FILE", "Measure a file's maps, level by level", "For a packed file, it shows the width of each column.",
		func(args []string) error {
			return a.inspect(args[0],
				func(f *survey.File) error { return a.storeStats(args[0], f) },
				func(f *packfile.File) error { return a.packedStats(args[0], f) })
		})
	a.mapFlag(c, onlyMap)
	a.jsonFlag(c)
	return c
}

type storeStats struct {
	Bytes    int64            `json:"bytes"`
	Slots    map[string]int64 `json:"slots"` // by use
	Maps     []*survey.Map    `json:"maps"`
	Problems int              `json:"problems"`
}

func surveyedName(m *survey.Map) string { return m.Name }

func (a *app) storeStats(path string, f *survey.File) error {
	s := f.Survey(survey.Options{Meter: a.meter})
	maps, err := selectMaps(a, s.Maps, surveyedName)
	if err != nil && !f.CatalogLost {
		return err
	}
	report := storeStats{f.Size, make(map[string]int64), maps, len(f.Damage)}
	for use := range survey.Uses {
		report.Slots[use.String()] = s.Slots[use]
	}
	if err := a.print(report); err != nil {
		return err
	}
	a.notePending(f)
	return verdict(path, len(f.Damage))
}

func (r storeStats) print(a *app) {
	a.line("%s in %s", show.Size(r.Bytes), show.Some(r.Bytes/page.Size, "slot"))
	var uses [][]string
	for _, use := range survey.UsesInOrder {
		if count := r.Slots[use.String()]; count > 0 || use == survey.Free {
			uses = append(uses, []string{use.String(), show.Count(count), show.Size(count * page.Size), show.Percent(show.Ratio(count, r.Bytes/page.Size))})
		}
	}
	a.table("  ", "lrrr", uses)
	for _, m := range r.Maps {
		a.line("")
		a.line("map %q: %s, height %d, %s, %.1f bytes per entry", m.Name, m.Counted(), m.Height, show.Size(m.Bytes), m.BytesPerEntry)
		levels := [][]string{{"level", "nodes", "entries", "fill", "unused", "prefixes save", "summary ties"}}
		for _, l := range slices.Backward(m.Levels) {
			levels = append(levels, []string{
				fmt.Sprint(l.Level), show.Count(l.Nodes), show.Count(l.Entries), show.Percent(l.Fill),
				show.Size(l.UnusedBytes), show.Size(l.PrefixSaved), show.Percent(show.Ratio(l.Ties, l.Entries)),
			})
		}
		if m.Height > 0 {
			a.table("  ", "rrrrrrr", levels)
		}
		if m.Overflow.Chains > 0 {
			a.line("  overflow: %v", m.Overflow)
		}
	}
}

type packedStats struct {
	Bytes         int64         `json:"bytes"`
	Entries       int64         `json:"entries"`
	Height        int           `json:"height"`
	BytesPerEntry float64       `json:"bytesPerEntry"`
	Leaves        int64         `json:"leaves"`
	LeafBytes     int64         `json:"leafBytes"`
	Branches      int64         `json:"branches"`
	BranchBytes   int64         `json:"branchBytes"`
	FooterBytes   int64         `json:"footerBytes"`
	Columns       []columnStats `json:"columns"`
	Problems      int           `json:"problems"`
}

type columnStats struct {
	Name   string  `json:"name"`
	Bytes  int64   `json:"bytes"`
	Leaves [16]int `json:"leavesByWidth"`
}

func (a *app) packedStats(path string, f *packfile.File) error {
	a.meter.Begin("reading blocks", 0)
	s, err := f.Survey()
	if err != nil {
		return err
	}
	report := packedStats{
		Bytes: f.Size(), Entries: int64(f.Len()), Height: f.Height(), BytesPerEntry: show.Ratio(f.Size(), int64(f.Len())),
		Leaves: int64(s.Leaves), LeafBytes: s.LeafBytes, Branches: int64(s.Branches), BranchBytes: s.BranchBytes,
		FooterBytes: s.FooterBytes, Problems: len(s.Damage),
	}
	for _, c := range s.Columns {
		report.Columns = append(report.Columns, columnStats{c.Name, c.Bytes, c.Widths})
	}
	if err := a.print(report); err != nil {
		return err
	}
	return verdict(path, len(s.Damage))
}

func (r packedStats) print(a *app) {
	a.line("%s, height %d, %s, %.2f bytes per entry", show.Some(r.Entries, "entry"), r.Height, show.Size(r.Bytes), r.BytesPerEntry)
	a.table("  ", "lrr", [][]string{
		{"leaves", show.Count(r.Leaves), show.Size(r.LeafBytes)},
		{"branches", show.Count(r.Branches), show.Size(r.BranchBytes)},
		{"footer", "", show.Size(r.FooterBytes)},
	})
	a.line("")
	columns := [][]string{{"column", "size", "per entry", "width in bytes (share of leaves)"}}
	for _, c := range r.Columns {
		var widths []string
		for width, leaves := range c.Leaves {
			if leaves > 0 {
				widths = append(widths, fmt.Sprintf("%d (%s)", width, show.Percent(show.Ratio(int64(leaves), r.Leaves))))
			}
		}
		columns = append(columns, []string{c.Name, show.Size(c.Bytes), fmt.Sprintf("%.2f", show.Ratio(c.Bytes, r.Entries)), strings.Join(widths, ", ")})
	}
	a.table("  ", "lrrl", columns)
}
