// Package rows writes entries as text, CSV or JSON Lines, and reads them back
// from those, as programs and spreadsheets save them.
package rows

import (
	"slices"
	"strings"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Format is a way to write entries as lines.
type Format string

// The formats.
const (
	Text  Format = "text" // fields between tabs, with no quoting of its own
	CSV   Format = "csv"
	TSV   Format = "tsv" // CSV with tabs, as spreadsheets save it
	JSONL Format = "jsonl"
)

// A column is one field of a key or value.
type column struct {
	name      string // in a header that bbdump writes
	qualified string // with "key." or "value." before it
	kind      syntax.Kind
}

// opaque is the kind of a column of hex or JSON.
const opaque = syntax.Array

// columnsOf returns a key's columns, and then its value's.
func columnsOf(codecs show.Codecs) []column {
	keys, values := columnsIn("key", codecs.Key), columnsIn("value", codecs.Value)
	columns := slices.Concat(keys, values)
	if slices.ContainsFunc(keys, func(k column) bool {
		return slices.ContainsFunc(values, func(v column) bool { return strings.EqualFold(k.name, v.name) })
	}) {
		for i := range columns {
			columns[i].name = columns[i].qualified
		}
	}
	return columns
}

func columnsIn(role string, s *schema.Schema) (columns []column) {
	kinds := appendKinds(nil, s.Type())
	for i, path := range s.Header() {
		c := column{name: role, qualified: role, kind: opaque}
		if path != "" {
			c.name, c.qualified = path, role+"."+path
		}
		if kinds != nil {
			c.kind = kinds[i]
		}
		columns = append(columns, c)
	}
	return columns
}

func appendKinds(kinds []syntax.Kind, t *syntax.Type) []syntax.Kind {
	switch {
	case t == nil:
	case t.Kind != syntax.Struct:
		kinds = append(kinds, t.Kind)
	default:
		for _, f := range t.Fields {
			kinds = appendKinds(kinds, f.Type)
		}
	}
	return kinds
}

func names(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// find returns the position of the header cell with one of these names, or -1.
// Case counts only where it tells cells apart.
func find(header []string, names ...string) int {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, name := range names {
			if i := slices.IndexFunc(header, func(cell string) bool { return equal(strings.TrimSpace(cell), name) }); i >= 0 {
				return i
			}
		}
	}
	return -1
}
