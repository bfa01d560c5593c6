package rows

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/schema/rawjson"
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
	if w.line, err = w.codecs.Key.AppendText(w.line[:0], key); err != nil {
		return err
	}
	if w.line, err = w.codecs.Value.AppendText(w.line, value); err != nil {
		return err
	}
	hasFields := len(w.line) > 0
	switch w.line = bytes.TrimSuffix(w.line, []byte("\t")); {
	case w.format == Text && (w.Terminal || bytes.IndexByte(w.line, '"') < 0):
	case w.format == Text:
		for i, field := range w.split() {
			w.fields[i] = defuse(field)
		}
		w.line = append(w.line[:0], strings.Join(w.fields, "\t")...)
	case hasFields && len(w.line) == 0:
		w.line = append(w.line, `""`...) // an empty line is no row
	default:
		return w.csv.Write(w.split())
	}
	return w.endLine()
}

// split cuts the line into its fields.
func (w *Writer) split() []string {
	w.fields = slices.AppendSeq(w.fields[:0], strings.SplitSeq(string(w.line), "\t"))
	return w.fields
}

// defuse escapes the sign that starts a quoted formula, since a spreadsheet that
// opens text takes the quotes off.
func defuse(field string) string {
	inner, quoted := strings.CutPrefix(field, `"`)
	formula := strings.TrimLeft(inner, ` "`)
	if !quoted || strings.IndexAny(formula, "=+-@") != 0 {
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
		w.line = rawjson.Printable(w.line)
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
