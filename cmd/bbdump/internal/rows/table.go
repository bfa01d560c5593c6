package rows

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

	blank, padded tally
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
	return nil
}

func (t *table) needs() string {
	return fmt.Sprintf("the types need %d (%s)", len(t.columns), strings.Join(names(t.columns), ", "))
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

func (t *table) row(line int, cells []string) error {
	emptyKey := len(t.columns) == 1 && t.columns[0].text && slices.Equal(cells, []string{""})
	if blank(cells) && !emptyKey {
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
		if t.columns[i].text && strings.TrimSpace(field) != field {
			t.padded.add(line)
		}
	}
	return t.Add(line, t.key, t.value)
}

// encode turns a row into t.key and t.value.
func (t *table) encode(cells []string) (err error) {
	if err := t.checkWidth(cells); err != nil {
		return err
	}
	t.fields = t.fields[:0]
	for i, c := range t.columns {
		field := cells[t.cellOf[i]]
		if !c.text || t.Trim {
			field = strings.TrimSpace(field)
		}
		switch {
		case c.float && t.DecimalComma && strings.Contains(field, "."):
			return fmt.Errorf("%s: %.40q has a point, and --decimal-comma is given", c.name, field)
		case c.float && t.DecimalComma:
			field = strings.Replace(field, ",", ".", 1)
		case c.float && strings.Contains(field, ","):
			return fmt.Errorf("%s: %.40q has a comma; if that is the decimal mark, pass --decimal-comma", c.name, field)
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

func (t *table) checkWidth(cells []string) error {
	if len(cells) > t.width && !blank(cells[t.width:]) || slices.ContainsFunc(t.cellOf, func(i int) bool { return i >= len(cells) }) {
		return fmt.Errorf("it has %s, not %d", show.Some(int64(len(cells)), "field"), t.width)
	}
	return nil
}

// firstRow settles which cell each column is in, and whether the row is a header.
func (t *table) firstRow(line int, cells []string) (isHeader bool, err error) {
	t.width = len(t.columns)
	named := false
	if t.Columns != nil {
		t.width = len(cells)
		named, err = t.placeChosen(cells)
	} else {
		named, err = t.placeAll(cells)
	}
	switch {
	case err != nil:
		return false, err
	case t.Header != nil:
		isHeader = *t.Header
	case named:
		isHeader = true
	case !slices.ContainsFunc(t.columns, func(c column) bool { return !c.text }):
		return false, fmt.Errorf("%s could be a header or an entry; pass --header or --header=false", show.Clip(fmt.Sprintf("%q", cells)))
	default:
		if err := t.encode(cells); err != nil && !t.readsAsNames(cells) {
			return false, fmt.Errorf("%w; if it is a header, pass --header, or if a title, --skip %d", err, line)
		} else if isHeader = err != nil; isHeader {
			t.note("took line %d for a header: %s", line, show.Clip(fmt.Sprintf("%q", cells)))
		}
	}
	if isHeader {
		t.header = slices.Clone(cells)
	}
	return isHeader, nil
}

// readsAsNames reports whether a row has a word wherever data would not.
func (t *table) readsAsNames(cells []string) bool {
	for i, c := range t.columns {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cells[t.cellOf[i]], " #_"))
		if !c.text && !unicode.IsLetter(first) {
			return false
		}
	}
	return true
}

// placeAll places the columns by their names, if the row has them all, and
// else in order.
func (t *table) placeAll(cells []string) (named bool, err error) {
	t.cellOf = make([]int, len(t.columns))
	for i, c := range t.columns {
		t.cellOf[i] = find(cells, c.qualified, c.name)
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(t.cellOf)))) == len(t.cellOf)
	mayBeHeader := t.Header == nil || *t.Header
	if named = mayBeHeader && distinct && !slices.Contains(t.cellOf, -1); !named {
		for i, at := range t.cellOf {
			if t.cellOf[i] = i; mayBeHeader && at >= 0 && at != i {
				return false, fmt.Errorf("it has %q as column %d, not %d; give the order with --columns, or pass --header=false", cells[at], at+1, i+1)
			}
		}
	}
	if t.checkWidth(cells) != nil {
		fix := "choose some with --columns"
		if len(cells) < t.width {
			fix = "pass over a title with --skip, or name the --delimiter"
		}
		return false, fmt.Errorf("it has %s, and %s; %s", show.Some(int64(len(cells)), "field"), t.needs(), fix)
	}
	return named, nil
}

// placeChosen places the columns as the user did, by name or by number.
func (t *table) placeChosen(cells []string) (named bool, err error) {
	t.cellOf = make([]int, len(t.columns))
	for i, choice := range t.Columns {
		number, err := strconv.Atoi(choice)
		if err != nil && (t.Header == nil || *t.Header) {
			named, number = true, find(cells, choice)+1
		}
		if number < 1 || number > len(cells) {
			return false, fmt.Errorf("it has no column %q: %s", choice, show.Clip(fmt.Sprintf("%q", cells)))
		}
		if err != nil && slices.Contains(cells[number:], cells[number-1]) {
			return false, fmt.Errorf("it has two columns %q; choose by number", choice)
		}
		t.cellOf[i] = number - 1
	}
	return named, nil
}
