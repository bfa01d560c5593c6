package packfile

import (
	"math/bits"
	"slices"

	"github.com/offheap-go/bbtree/internal/schema"
)

// A field is a part of every value. A value is its fields end to end, so a
// reader needs no more than the file's list of them to put one together.
type field struct {
	kind fieldKind
	size uint8 // the field's default is this many zero bytes

	offset uint16 // in a value of numbers alone; not stored
}

type fieldKind uint8

const (
	numberField fieldKind = iota // size bytes (1, 2, 4 or 8), little-endian
	bytesField                   // any number of bytes
)

// maxFields bounds the cache lines that reading a value touches. The last
// field of a value with more parts holds all the rest.
const maxFields = 64

var zeros [255]byte

func hasHeap(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.kind == bytesField })
}

// numbersWidth returns the length of values whose fields are all numbers, and
// Variable for any others.
func numbersWidth(fields []field) (width int) {
	if hasHeap(fields) {
		return Variable
	}
	for _, f := range fields {
		width += int(f.size)
	}
	return width
}

func appendFields(dst []byte, fields []field) []byte {
	for _, f := range fields {
		dst = append(dst, byte(f.kind), f.size)
	}
	return dst
}

func readFields(src []byte) (fields []field, ok bool) {
	if len(src)%2 != 0 || len(src)/2 > maxFields {
		return nil, false
	}
	var offset uint16
	for two := range slices.Chunk(src, 2) {
		f := field{fieldKind(two[0]), two[1], offset}
		offset += uint16(f.size)
		if f.kind > bytesField || f.kind == numberField && (f.size > 8 || bits.OnesCount8(f.size) != 1) {
			return nil, false
		}
		fields = append(fields, f)
	}
	return fields, true
}

// A splitter cuts values into fields, as their codec's schema suggests.
type splitter struct{ parts []part }

// A part is a field as the writer sees it.
type part struct {
	field
	name   string
	width  int            // or Variable
	column *schema.Column // measures a Variable part; nil if that is all the rest
}

const (
	// maxNumberArray is the longest byte array that is stored as numbers.
	maxNumberArray = 32

	// maxSplitSize is the largest type that is split. It keeps a short codec
	// name from asking for millions of columns.
	maxSplitSize = 1 << 14
)

func newSplitter(types Types) (s splitter) {
	rest := part{kind: bytesField, width: Variable}
	values, err := schema.Parse(types.ValueCodec)
	if err != nil || values.Type() == nil || values.Least() > maxSplitSize {
		return splitter{[]part{rest}}
	}
	for _, c := range values.Columns() {
		switch {
		case c.Width == Variable && c.Name == "":
			s.parts = append(s.parts, rest)
		case c.Width == Variable: // an empty string or slice, or no address, is one zero
			s.parts = append(s.parts, part{field{kind: bytesField, size: 1}, c.Name, Variable, &c})
		case c.Width > maxNumberArray:
			s.parts = append(s.parts, part{field{kind: bytesField, size: uint8(min(c.Width, len(zeros)))}, c.Name, c.Width, nil})
		default:
			for left := c.Width; left > 0; {
				size := min(8, 1<<(bits.Len(uint(left))-1))
				s.parts = append(s.parts, part{field{kind: numberField, size: uint8(size)}, c.Name, size, nil})
				left -= size
			}
		}
	}
	if len(s.parts) > maxFields {
		rest.name = s.parts[maxFields-1].name + "..."
		s.parts = append(s.parts[:maxFields-1], rest)
	}
	return s
}

func (s splitter) fields() []field {
	fields := make([]field, len(s.parts))
	for i, p := range s.parts {
		fields[i] = p.field
	}
	return fields
}

// split appends a value's fields to pieces, if it has them.
func (s splitter) split(pieces [][]byte, value []byte) (_ [][]byte, ok bool) {
	for _, p := range s.parts {
		var err error
		width := p.width
		if p.column != nil {
			width, err = p.column.Size(value)
		} else if width == Variable {
			width = len(value)
		}
		if err != nil || width > len(value) {
			return pieces, false
		}
		pieces, value = append(pieces, value[:width]), value[width:]
	}
	return pieces, len(value) == 0
}
