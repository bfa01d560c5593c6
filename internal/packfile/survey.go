package packfile

import (
	"slices"
	"strconv"
)

// A Survey is what a walk through every block of a file found.
type Survey struct {
	// Damage has an error for each damaged block, in file order. The blocks
	// under a damaged branch cannot be reached, and nothing else counts them.
	Damage []error

	Leaves, Branches       int
	LeafBytes, BranchBytes int64 // a leaf's heap counts as part of it
	FooterBytes            int64

	// Columns describes the leaves' columns: those of the keys, then one for
	// each field of the values.
	Columns []ColumnSurvey
}

// A ColumnSurvey describes one column over all leaves.
type ColumnSurvey struct {
	Name   string  // "key", "key code", "key rest", "value" or "value.Field"
	Widths [16]int // how many leaves chose each width, in bytes per element
	Bytes  int64   // in all, with the bytes that its elements point to
}

func (c *ColumnSurvey) add(width, size int) {
	c.Widths[width]++
	c.Bytes += int64(size)
}

// Survey verifies and measures every block. Its error is for a file that has
// been closed or cannot be read; other damage is in the survey.
func (f *File) Survey() (Survey, error) {
	s := Survey{FooterBytes: int64(len(f.data) - f.footerFrom)}
	for _, name := range f.columnNames() {
		s.Columns = append(s.Columns, ColumnSurvey{Name: name})
	}
	err := f.guarded(func() error {
		f.visitBlocks(func(c claim, damage error) bool {
			switch {
			case damage != nil:
				s.Damage = append(s.Damage, damage)
			case c.level > 0:
				s.Branches++
				s.BranchBytes += int64(c.end - c.start)
			default:
				s.Leaves++
				s.LeafBytes += int64(c.end - c.from)
				f.surveyLeaf(s.Columns, f.blockOf(c))
			}
			return true
		})
		return nil
	})
	return s, err
}

func (f *File) columnNames() []string {
	names := []string{"key code", "key rest"}
	if f.wordKeys {
		names = []string{"key"}
	}
	s := newSplitter(f.types)
	known := slices.Equal(appendFields(nil, s.fields()), appendFields(nil, f.fields))
	for i := range f.fields {
		switch {
		case !known:
			names = append(names, "value."+strconv.Itoa(i))
		case s.parts[i].name == "" || s.parts[i].name[0] == '[':
			names = append(names, "value"+s.parts[i].name)
		default:
			names = append(names, "value."+s.parts[i].name)
		}
	}
	return names
}

func (f *File) surveyLeaf(columns []ColumnSurvey, leaf block) {
	if f.wordKeys {
		columns[0].add(leaf.headWidth()+leaf.tailWidth(), leaf.keyColumnsSize())
	} else {
		codesSize := leaf.slots() * leaf.headWidth()
		columns[0].add(leaf.headWidth(), codesSize)
		columns[1].add(leaf.tailWidth(), f.keysEnd(leaf)-frontHeaderSize-codesSize)
	}
	c, left := f.firstColumn(leaf), leaf.columns()
	for i, field := range f.fields {
		survey := &columns[len(columns)-len(f.fields)+i]
		if left == 0 || c.field() != i {
			survey.add(0, 0)
			continue
		}
		size := c.size()
		if field.kind == bytesField {
			size += c.heapShare()
		}
		survey.add(c.width(), size)
		c, left = c.next(), left-1
	}
}

// heapShare returns how many bytes of the heap a bytes column is the first to
// use. Repeats point back, so each new run lies nearer than all before it.
func (c column) heapShare() (size int) {
	nearest := ^uint64(0)
	for slot := range c.count() {
		if p := c.pair(slot); p.length > 0 && p.distance < nearest {
			size, nearest = size+int(p.length), p.distance
		}
	}
	return size
}
