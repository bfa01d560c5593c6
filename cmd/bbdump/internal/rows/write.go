package rows

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
)

// A Writer writes entries, one to a line.
type Writer struct {
	format Format
	codecs show.Codecs
	out    *bufio.Writer
	csv    *csv.Writer
	fields []string
	line   []byte

	// Terminal says that the output is shown, and not saved for another program.
	Terminal bool
}

// NewWriter starts the output, with a header if it is CSV.
func NewWriter(to io.Writer, format Format, codecs show.Codecs) *Writer {
	w := &Writer{format: format, codecs: codecs, out: bufio.NewWriterSize(to, 64<<10)}
	if format == CSV {
		w.csv = csv.NewWriter(w.out)
		_ = w.csv.Write(names(columnsOf(codecs))) // the buffer keeps an error for Flush
	}
	return w
}

// Write writes an entry. If it does not decode, the error wraps fault.ErrDecode
// and the writer stays usable.
func (w *Writer) Write(key, value []byte) (err error) {
	if w.format == JSONL {
		return w.writeJSON(key, value)
	}
	if w.fields, err = w.codecs.Key.Text(w.fields[:0], key); err != nil {
		return err
	}
	if w.fields, err = w.codecs.Value.Text(w.fields, value); err != nil {
		return err
	}
	w.line = w.line[:0]
	switch {
	case w.format == Text:
		for i, field := range w.fields {
			if i > 0 {
				w.line = append(w.line, '\t')
			}
			w.line = append(w.line, w.defuse(field)...)
		}
	case len(w.fields) == 1 && w.fields[0] == "":
		w.line = append(w.line, `""`...) // an empty line is no row
	default:
		return w.csv.Write(w.fields)
	}
	return w.endLine()
}

// defuse escapes the sign that starts a quoted formula, since a spreadsheet that
// opens text takes the quotes off.
func (w *Writer) defuse(field string) string {
	inner, quoted := strings.CutPrefix(field, `"`)
	formula := strings.TrimLeft(inner, ` "`)
	if w.Terminal || !quoted || strings.IndexAny(formula, "=+-@") != 0 {
		return field
	}
	if _, err := strconv.Unquote(field); err != nil { // the quote is the text's own
		return strconv.Quote(field)
	}
	return fmt.Sprintf(`%s\x%02x%s`, field[:len(field)-len(formula)], formula[0], formula[1:])
}

func (w *Writer) writeJSON(key, value []byte) (err error) {
	if w.line, err = w.codecs.Key.AppendJSON(append(w.line[:0], `{"key":`...), key); err != nil {
		return err
	}
	if w.line, err = w.codecs.Value.AppendJSON(append(w.line, `,"value":`...), value); err != nil {
		return err
	}
	if w.line = append(w.line, '}'); w.Terminal {
		w.line = EscapeJSON(w.line)
	}
	return w.endLine()
}

func (w *Writer) endLine() error {
	w.line = append(w.line, '\n')
	_, err := w.out.Write(w.line)
	return err
}

// Flush ends the output.
func (w *Writer) Flush() error { return w.out.Flush() }

// EscapeJSON rewrites JSON so that it has only newlines and what a terminal prints.
func EscapeJSON(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if strconv.IsPrint(r) || r == '\n' {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
