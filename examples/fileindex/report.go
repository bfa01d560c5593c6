package main

import (
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/simd"
)

// report answers the query, and says what the index costs.
func report(out io.Writer, m *index, made origin, o options) {
	entries, unit := "files", "bytes"
	if made.Source.Lines {
		entries, unit = "distinct lines", "lines"
	}

	var matches int
	var total uint64
	span := m.Prefix(o.prefix)
	for value := range span.Values() {
		matches++
		total += value
	}
	fmt.Fprintf(out, "prefix %q: %d %s, %d %s in all\n", o.prefix, matches, entries, total, unit)
	shown := 0
	for key, value := range span.All() {
		if shown == o.show {
			fmt.Fprintf(out, "%12s  and %d more\n", "...", matches-shown)
			break
		}
		fmt.Fprintf(out, "%12d  %s\n", value, printable(key))
		shown++
	}

	// The first collection clears away the garbage of building.
	runtime.GC()
	start := time.Now()
	runtime.GC()
	collection := time.Since(start)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)

	fmt.Fprintln(out)
	row(out, "index of", "%s", printable(made.Source.String()))
	row(out, entries, "%d", m.Len())
	if made.Unreadable > 0 {
		row(out, "unreadable", "%d files and directories, left out", made.Unreadable)
	}
	row(out, "SIMD level", "%v", simd.Level())
	row(out, "arena", "%d bytes", m.Stats().UsedBytes)
	row(out, "Go heap", "%d bytes", memory.HeapAlloc)
	row(out, "collection", "%v", rounded(collection))
	row(out, "built in", "%v", rounded(made.Took))
}

func row(out io.Writer, label, format string, args ...any) {
	fmt.Fprintf(out, "%-16s%s\n", label, fmt.Sprintf(format, args...))
}

func rounded(d time.Duration) time.Duration { return d.Round(time.Microsecond) }

// printable quotes text that a terminal would act on, or could not show.
func printable(s string) string {
	hidden := func(r rune) bool { return !strconv.IsGraphic(r) }
	if !utf8.ValidString(s) || strings.ContainsFunc(s, hidden) || strings.HasPrefix(s, `"`) {
		return strconv.QuoteToGraphic(s)
	}
	return s
}
