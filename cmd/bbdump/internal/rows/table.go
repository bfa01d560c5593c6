package rows

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
)

// A table reads rows of cells.
type table struct {
	*Reader
	columns   []column
	keyFields int
	cellOf    []int // for each column; nil until the first row
	width     int   // how many cells a row may fill
	header    []string
	fields    []string

	blank, padded, pointed tally
}

// A tally counts the rows that deserve one note.
type tally struct {
	count int64
	first int // line
}

func (t *tally) add(line int) {
	if t.count++; t.count == 1 {
		t.first = line
	}
}

func (r *Reader) readTable(sample []byte) error {
	t := &table{Reader: r, columns: columnsOf(r.Codecs), keyFields: len(r.Codecs.Key.Header())}
	if r.Columns != nil && len(r.Columns) != len(t.columns) {
		return fmt.Errorf("--columns names %d, and %s", len(r.Columns), t.needs())
	}
	if err := r.eachRow(sample, len(t.columns), t.row); err != nil {
		return err
	}
	if t.blank.count > 0 {
		r.note("skipped %s, the first at line %d", show.Some(t.blank.count, "blank row"), t.blank.first)
	}
	if t.padded.count > 0 {
		r.note("kept the spaces around %s, the first at line %d; --trim removes them", show.Some(t.padded.count, "text field"), t.padded.first)
	}
	if t.pointed.count > 0 {
		r.note("read the point in %s such as 1.234 as a decimal point, the first at line %d", show.Some(t.pointed.count, "number"), t.pointed.first)
	}
	return nil
}

// mayBeThousands matches a number that means otherwise where CSV has semicolons.
var mayBeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

func (t *table) needs() string {
	return fmt.Sprintf("the types need %d (%s)", len(t.columns), strings.Join(names(t.columns), ", "))
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

func (t *table) row(line int, cells []string) error {
	if blank(cells) && !t.meantAsBlankKey(cells) {
		t.blank.add(line)
		return nil
	}
	for _, cell := range cells {
		if !utf8.ValidString(cell) {
			return fmt.Errorf("%.40q is not UTF-8; name the file's --encoding, such as windows-1252", cell)
		}
	}
	switch {
	case strings.HasPrefix(cells[0], "\ufeff"):
		return errors.New("it starts with a byte order mark, as if two files had been joined")
	case t.cellOf == nil:
		if isHeader, err := t.firstRow(line, cells); isHeader || err != nil {
			return err
		}
	case slices.Equal(cells, t.header) && t.Header == nil:
		return errors.New("it repeats the header; if it is an entry, pass --header")
	}
	if err := t.encode(cells); err != nil {
		return err
	}
	for i, field := range t.fields {
		switch kind := t.columns[i].kind; {
		case kind.Text() && strings.TrimSpace(field) != field:
			t.padded.add(line)
		case kind.Number() && t.Delimiter == ';' && !t.DecimalComma && mayBeThousands.MatchString(field):
			t.pointed.add(line)
		}
	}
	return t.Add(line, t.key, t.value)
}

// allText reports whether any row of the right width is an entry.
func (t *table) allText() bool {
	return !slices.ContainsFunc(t.columns, func(c column) bool { return !c.kind.Text() })
}

// meantAsBlankKey reports whether a blank row is what scan writes for an entry.
func (t *table) meantAsBlankKey(cells []string) bool {
	return t.allText() && len(cells) == len(t.columns) && (t.Format == Text || len(cells) == 1)
}

// encode turns a row into t.key and t.value.
func (t *table) encode(cells []string) (err error) {
	if err := t.checkWidth(cells); err != nil {
		return err
	}
	t.fields = t.fields[:0]
	for i, c := range t.columns {
		field, err := t.normalize(c, cells[t.cellOf[i]])
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		t.fields = append(t.fields, field)
	}
	if t.key, err = t.Codecs.Key.FromText(t.key[:0], t.fields[:t.keyFields]); err != nil {
		return fmt.Errorf("the key: %w", err)
	}
	if t.value, err = t.Codecs.Value.FromText(t.value[:0], t.fields[t.keyFields:]); err != nil {
		return fmt.Errorf("the value: %w", err)
	}
	return nil
}

// normalize takes off a field's spaces, and settles its decimal mark.
func (t *table) normalize(c column, field string) (string, error) {
	if !c.kind.Text() || t.Trim {
		field = strings.TrimSpace(field)
	}
	switch {
	case !c.kind.Float():
	case t.DecimalComma && strings.Contains(field, "."):
		return "", fmt.Errorf("%.40q has a point, and --decimal-comma is given", field)
	case t.DecimalComma:
		return strings.Replace(field, ",", ".", 1), nil
	case strings.Contains(field, ","):
		return "", fmt.Errorf("%.40q has a comma; if that is the decimal mark, pass --decimal-comma", field)
	}
	return field, nil
}

func (t *table) checkWidth(cells []string) error {
	if len(cells) > t.width && !blank(cells[t.width:]) || slices.ContainsFunc(t.cellOf, func(i int) bool { return i >= len(cells) }) {
		return fmt.Errorf("it has %s, not %d", show.Some(int64(len(cells)), "field"), t.width)
	}
	return nil
}
