package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
)

// line prints one line, escaped, since any part of it may come from a file.
func (a *app) line(format string, args ...any) {
	fmt.Fprintln(a.out, show.Safe(strings.TrimRight(fmt.Sprintf(format, args...), " ")))
}

// table prints rows in columns. Each letter of align, l or r, places one.
func (a *app) table(indent, align string, table [][]string) {
	widths := make([]int, len(align))
	for _, row := range table {
		for i := range row {
			row[i] = show.Safe(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range table {
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)); align[i] == 'r' {
				row[i] = padding + cell
			} else {
				row[i] = cell + padding
			}
		}
		a.line("%s%s", indent, strings.Join(row, "  "))
	}
}

func (a *app) printJSON(report any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := a.out.Write(rawjson.Printable(text.Bytes()))
	return err
}

// A printable is a report that can be printed as text or as JSON.
type printable interface{ print(*app) }

func (a *app) print(report printable) error {
	if a.meter.End(); a.json {
		return a.printJSON(report)
	}
	report.print(a)
	return nil
}
