package rows

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
)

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
	case t.allText():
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

var (
	// columnName matches words, perhaps with a unit in brackets.
	columnName = regexp.MustCompile(`^[#_ ]*\pL[\pL\pM\d_.-]*( +\pL[\pL\pM\d_.-]*)*( *[(\[].*[)\]])?$`)
	// noValue matches what exports write in place of a number.
	noValue = regexp.MustCompile(`(?i)^#?(na|n\.a\.?|nan|nat|nil|null|none|inf|infinity|unknown|missing|error|tbd|yes|no)$`)
)

// readsAsNames reports whether a row that is no entry is more like a header than
// like an entry with a mistake in it.
func (t *table) readsAsNames(cells []string) bool {
	for i, c := range t.columns {
		cell := strings.TrimSpace(cells[t.cellOf[i]])
		if !columnName.MatchString(cell) || !c.kind.Text() && noValue.MatchString(cell) {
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
			fix = "check the types, pass over a title with --skip, or name the --delimiter"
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
