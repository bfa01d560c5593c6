package schema

import (
	"strconv"

	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Column is the same part of every encoding.
type Column struct {
	Name   string // the field's path, such as Pos.X or Hits[2]; empty for a bare number
	Offset int    // -1 after a column whose width varies
	Width  int    // 1, 2, 4 or 8, unless Opaque; -1 if it varies

	// Read as an integer in this way, near values are near numbers. Every column
	// of a key is big-endian and unsigned, its sign and desc being folded in.
	BigEndian bool
	Signed    bool // two's complement
	Opaque    bool // not a number

	varying *node
}

// Size returns the width of the column at the start of src. An error wraps
// fault.ErrDecode.
func (c *Column) Size(src []byte) (int, error) {
	if c.varying != nil {
		rest, err := c.varying.skip(src, 0)
		if err != nil {
			return 0, err
		}
		return len(src) - len(rest), nil
	}
	if len(src) < c.Width {
		return 0, errShort
	}
	return c.Width, nil
}

// Columns returns the columns that together make up an encoding, in order. It
// returns none if the encoding is empty or is not a default one.
func (s *Schema) Columns() []Column {
	if s.root == nil {
		return nil
	}
	return s.root.appendColumns(nil, "")
}

func (n *node) appendColumns(columns []Column, path string) []Column {
	add := func(c Column) {
		if len(columns) > 0 {
			last := columns[len(columns)-1]
			if c.Offset = last.Offset + last.Width; last.Offset < 0 || last.Width < 0 {
				c.Offset = -1
			}
		}
		c.BigEndian, c.Signed = n.key, c.Signed && !n.key
		columns = append(columns, c)
	}
	switch {
	case n.least == 0 && !n.variable:
	case n.Kind == syntax.Struct:
		for i, f := range n.fields {
			columns = f.appendColumns(columns, join(path, n.Fields[i].Name))
		}
	case n.variable:
		add(Column{Name: path, Width: -1, Opaque: true, varying: n})
	case n.ByteArray():
		add(Column{Name: path, Width: n.Len, Opaque: true})
	case n.Kind == syntax.Array:
		for i := range n.Len {
			columns = n.elem.appendColumns(columns, path+"["+strconv.Itoa(i)+"]")
		}
	case n.Kind == syntax.Time:
		add(Column{Name: join(path, "seconds"), Width: 8, Signed: true})
		add(Column{Name: join(path, "nanos"), Width: 4})
		if !n.key {
			add(Column{Name: join(path, "offset"), Width: 4, Signed: true})
		}
	default:
		add(Column{Name: path, Width: n.least, Signed: n.Kind.Signed()})
	}
	return columns
}
