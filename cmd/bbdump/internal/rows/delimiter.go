package rows

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
)

var (
	// declaresDelimiter matches the first line by which a file tells Excel its delimiter.
	declaresDelimiter = regexp.MustCompile(`^"?sep=([^"\r\n])"?\r?\n`)

	// Between tabs, spreadsheets quote as in CSV and scan as in Go.
	hasQuotedField  = regexp.MustCompile(`(?m)(^|\t)"`)
	hasEscapedField = regexp.MustCompile(`(?m)(^|\t)"[^\t\n]*\\`)
)

// eachRow calls f with the cells of each row, having settled how they are divided.
func (r *Reader) eachRow(sample []byte, width int, f func(line int, cells []string) error) (err error) {
	delimiter := r.Delimiter
	if declared := declaresDelimiter.FindSubmatch(sample); declared != nil {
		delimiter = bytes.Runes(declared[1])[0]
		if err := r.skipLine(); err != nil {
			return err
		}
	}
	switch {
	case delimiter != 0:
	case r.Format == TSV || r.Format == Text:
		delimiter = '\t'
	default:
		if delimiter, err = guessDelimiter(sample, width, r.Columns != nil); err != nil {
			return err
		}
	}
	r.Delimiter = delimiter
	if r.Format == "" && delimiter == '\t' && hasQuotedField.Match(sample) && !hasEscapedField.Match(sample) {
		r.note("read the quotes around fields as a spreadsheet's; --format text keeps them")
	} else if r.Format == Text || r.Format == "" && delimiter == '\t' {
		return r.eachUnquotedRow(string(delimiter), f)
	}
	records := newCSV(r.in, delimiter)
	records.ReuseRecord = true
	for {
		cells, err := records.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return atLine(r.skipped+malformed.StartLine, fmt.Errorf("%w; a field with quotes in it must be quoted, and its own doubled", malformed.Err))
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := records.FieldPos(0)
		if err := f(r.skipped+line, cells); err != nil {
			return atLine(r.skipped+line, err)
		}
	}
}

func newCSV(in io.Reader, delimiter rune) *csv.Reader {
	records := csv.NewReader(in)
	records.Comma, records.FieldsPerRecord = delimiter, -1
	return records
}

// eachUnquotedRow reads the text format. A spreadsheet's tab-separated file is
// the same until a field starts with a quote.
func (r *Reader) eachUnquotedRow(delimiter string, f func(line int, cells []string) error) error {
	return r.eachLine(func(line int, text []byte) error {
		cells := strings.Split(string(text), delimiter)
		for _, cell := range cells {
			if r.Format != Text && strings.HasPrefix(cell, `"`) {
				return fmt.Errorf("the field %s can be read in two ways; pass --format tsv if a spreadsheet quoted it, or --format text if not", show.Clip(cell))
			}
		}
		if len(text) == 0 && r.Format != Text {
			cells = nil
		}
		return f(line, cells)
	})
}

// guessDelimiter returns the one that gives the most rows their width, or
// failing that divides the most rows at all.
func guessDelimiter(sample []byte, width int, orWider bool) (rune, error) {
	if width <= 1 && !orWider {
		return ',', nil
	}
	best, rival, bestScore := ',', rune(0), int64(0)
	for _, delimiter := range ",;\t|" {
		records, score := newCSV(bytes.NewReader(sample), delimiter), int64(0)
		records.LazyQuotes = delimiter == '\t'
		for {
			cells, err := records.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			switch {
			case err != nil || len(cells) < 2:
			case len(cells) >= width && (orWider || blank(cells[width:])):
				score += sampleSize
			default:
				score++
			}
		}
		if score > bestScore {
			best, rival, bestScore = delimiter, 0, score
		} else if score == bestScore && score >= sampleSize {
			rival = delimiter
		}
	}
	if rival != 0 {
		return 0, fmt.Errorf("both %q and %q could divide the fields; name one with --delimiter", best, rival)
	}
	return best, nil
}
