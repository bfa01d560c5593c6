package schema

import (
	"strconv"

	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A Column is the same part of every encoding.
type Column struct {
	Name  string // the field's path, such as Pos.X or Hits[2]; empty for a bare leaf
	Width int    // -1 if it varies

	varying *node
}

// Size returns the width that a column whose width varies has at the start of
// src. An error wraps fault.ErrDecode.
func (c *Column) Size(src []byte) (int, error) {
	rest, err := c.varying.skip(src, 0)
	return len(src) - len(rest), err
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
	add := func(name string, width int) { columns = append(columns, Column{Name: name, Width: width}) }
	switch {
	case n.least == 0 && !n.variable:
	case n.Kind == syntax.Struct:
		for i, f := range n.fields {
			columns = f.appendColumns(columns, join(path, n.Fields[i].Name))
		}
	case n.variable:
		columns = append(columns, Column{Name: path, Width: -1, varying: n})
	case n.Kind == syntax.Array && !n.ByteArray():
		for i := range n.Len {
			columns = n.elem.appendColumns(columns, path+"["+strconv.Itoa(i)+"]")
		}
	case n.Kind == syntax.Time:
		add(join(path, "seconds"), 8)
		add(join(path, "nanos"), 4)
		if !n.key {
			add(join(path, "offset"), 4)
		}
	default:
		add(path, n.least)
	}
	return columns
}
