// Package report draws a survey as one HTML page that needs no other file and
// no network.
package report

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/page"
)

// These keep the page small and quick to open, whatever the file.
const (
	maxCells  = 1 << 16
	maxDamage = 200
	maxMaps   = 100
)

var (
	//go:embed report.html
	markup string
	//go:embed report.css
	style string
	//go:embed slotmap.js
	script string

	layout = template.Must(template.New("report").Funcs(template.FuncMap{
		"count": show.Count, "some": show.Some, "size": show.Size, "percent": show.Percent,
		"ratio": show.Ratio, "safe": show.Safe, "histogram": histogram, "topDown": topDown,
	}).Parse(markup))
)

// A view is what the template sees.
type view struct {
	Name, State string
	File        *survey.File
	Style       template.CSS
	Script      template.JS

	Entries, Slots, CutOff, FreeBytes, Problems int64
	LeafFill                                    float64

	Uses         []use
	Cells        string
	SlotsPerCell int64

	Maps                 []*survey.Map
	Damage               []survey.Damage
	MoreMaps, MoreDamage int64
}

type use struct {
	survey.Use
	Code  uint8
	Slots int64
}

// Write writes the page about a surveyed file.
func Write(w io.Writer, name string, f *survey.File, s *survey.Survey) error {
	v := view{
		Name: name, State: f.State(), File: f, Style: template.CSS(style), Script: template.JS(script),
		Slots: int64(len(s.Cells)), CutOff: s.Slots[survey.CutOff], Problems: int64(len(f.Damage)),
		FreeBytes: (s.Slots[survey.Free] + s.Slots[survey.CutOff]) * page.Size,
	}
	v.Maps, v.MoreMaps = head(s.Maps, maxMaps)
	v.Damage, v.MoreDamage = head(f.Damage, maxDamage)
	var leaves int64
	for _, m := range s.Maps {
		if v.Entries += m.Entries; m.Height > 0 {
			leaves += m.Levels[0].Nodes
			v.LeafFill += m.Levels[0].Fill * float64(m.Levels[0].Nodes)
		}
	}
	v.LeafFill /= float64(max(leaves, 1))
	for _, u := range survey.UsesInOrder {
		if s.Slots[u] > 0 {
			v.Uses = append(v.Uses, use{u, uint8(u), s.Slots[u]})
		}
	}
	v.SlotsPerCell = max((v.Slots+maxCells-1)/maxCells, 1)
	v.Cells = base64.RawURLEncoding.EncodeToString(encodeCells(s.Cells, int(v.SlotsPerCell)))
	return layout.Execute(w, v)
}

func head[T any](all []T, most int) (first []T, more int64) {
	return all[:min(len(all), most)], int64(max(len(all)-most, 0))
}

// encodeCells gives each run of slots two bytes: its commonest use, or Damaged
// if any slot is, and the mean fill of the slots so used.
func encodeCells(cells []survey.Cell, run int) (b []byte) {
	for slots := range slices.Chunk(cells, run) {
		var count, fill [survey.Uses]int
		use := survey.Free
		for _, c := range slots {
			count[c.Use]++
			fill[c.Use] += int(c.Fill)
		}
		for u := range survey.Uses {
			if count[u] >= count[use] || u == survey.Damaged && count[u] > 0 {
				use = u
			}
		}
		b = append(b, byte(use), byte(fill[use]/count[use]))
	}
	return b
}

func topDown(levels []survey.Level) []survey.Level {
	levels = slices.Clone(levels)
	slices.Reverse(levels)
	return levels
}

type bar struct {
	Height float64 // in percent of the tallest
	Title  string
}

func histogram(l survey.Level) (bars []bar) {
	step, tallest := 100/len(l.Histogram), slices.Max(l.Histogram[:])
	for i, nodes := range l.Histogram {
		bars = append(bars, bar{100 * show.Ratio(nodes, tallest), fmt.Sprintf("%d–%d%% full: %s", i*step, (i+1)*step, show.Some(nodes, "node"))})
	}
	return bars
}
