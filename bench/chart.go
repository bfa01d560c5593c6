package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart has a panel for integers and one for paths, with a row for each main
// operation and a bar for each of the two maps.

const (
	chartWidth  = 880
	labelWidth  = 130
	panelWidth  = 370
	barsWidth   = 320 // leaves room for a bar's figure
	chartTop    = 100
	rowHeight   = 34
	barHeight   = 12
	chartBottom = 50
)

var (
	chartRows = [][2]string{
		{"hit", "Get, hit"}, {"miss", "Get, miss"}, {"getmany", "GetMany"}, {"insert", "random insert"},
		{"ascending", "ascending insert"}, {"overwrite", "overwrite"}, {"delete", "random delete"}, {"popmin", "PopMin"},
		{"seek", "cursor seek"}, {"range64", "64-entry range"}, {"scan", "full scan"},
	}
	chartPanels = [][2]string{{"uniform", "uint64 keys"}, {"paths", "file paths (the peer copies keys out too)"}}
	chartSeries = []struct{ suite, label, color string }{
		{"unsync", "unsync.Map", "#1f6fb5"}, {"map", "bbtree.Map, shared by goroutines", "#e08a1e"},
	}
)

type drawing struct{ strings.Builder }

func (d *drawing) text(x, y float64, attributes, text string) {
	fmt.Fprintf(d, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes, html.EscapeString(text))
}

func (d *drawing) rect(x, y, width, height float64, color string) {
	fmt.Fprintf(d, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", x, y, width, height, color)
}

func chart(all *results) string {
	kernels := bestKernels(all.Cells)
	cells := where(withKernels(all.Cells, kernels), func(c cell) bool { return isFace(c.Suite) && peerLead(c) > 0 })
	size := middleSize(cells)
	leadAt := func(suite, op, input string) float64 {
		if i := slices.IndexFunc(cells, func(c cell) bool { return c.place == place{kernels, suite, op, input, size} }); i >= 0 {
			return peerLead(cells[i])
		}
		return 0
	}
	most := 2.0
	for _, panel := range chartPanels {
		for _, row := range chartRows {
			for _, series := range chartSeries {
				most = max(most, leadAt(series.suite, row[0], panel[0]))
			}
		}
	}
	scale, rowsHeight := barsWidth/most, float64(len(chartRows)*rowHeight)
	height := chartTop + rowsHeight + chartBottom
	title := fmt.Sprintf("Times as fast as tidwall/btree, at %s entries", sizeName(size))

	var d drawing
	fmt.Fprintf(&d, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="#222" role="img">`+"\n<title>%s</title>\n", chartWidth, height, title)
	d.rect(0, 0, chartWidth, height, "#fff")
	d.text(16, 28, `font-size="18" font-weight="600"`, title)
	for i, series := range chartSeries {
		d.rect(16+float64(i)*120, 43, barHeight, barHeight, series.color)
		d.text(34+float64(i)*120, 54, "", series.label)
	}
	for i, row := range chartRows {
		d.text(labelWidth-10, chartTop+float64(i*rowHeight)+21, `text-anchor="end"`, row[1])
	}
	for p, panel := range chartPanels {
		left := labelWidth + float64(p*panelWidth)
		d.text(left, chartTop-12, `font-weight="600"`, panel[1])
		step := 2 * math.Ceil(most/12)
		for tick := step; tick <= most; tick += step {
			d.rect(left+tick*scale, chartTop, 1, rowsHeight, "#e4e4e4")
			d.text(left+tick*scale, chartTop+rowsHeight+16, `text-anchor="middle" font-size="11" fill="#666"`, fmt.Sprintf("%.0fx", tick))
		}
		d.rect(left+scale, chartTop, 1, rowsHeight, "#222")
		d.text(left+scale, chartTop+rowsHeight+16, `text-anchor="middle" font-size="11"`, "peer")
		for r, row := range chartRows {
			for s, series := range chartSeries {
				if lead := leadAt(series.suite, row[0], panel[0]); lead > 0 {
					top := chartTop + float64(r*rowHeight+4+s*(barHeight+1))
					d.rect(left, top, lead*scale, barHeight, series.color)
					d.text(left+max(lead, 1)*scale+5, top+10, `font-size="11"`, ratio(lead)+"x")
				}
			}
		}
	}
	d.text(16, height-12, `font-size="11" fill="#666"`, strings.Join(all.Machines, "; ")+", "+kernels+" kernels")
	return d.String() + "</svg>\n"
}
