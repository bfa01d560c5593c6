package packfile

import (
	"slices"

	"github.com/offheap-go/bbtree/internal/schema"
)

// A field is a part of every value. A value is its fields end to end, so a
// reader needs no more than the file's list of them to put one together.
type field struct {
	kind fieldKind
	size uint8 // the field's default is this many zero bytes
}

type fieldKind uint8

const (
	numberField fieldKind = iota // size bytes, at most 8, little-endian
	bytesField                   // any number of bytes
)

// maxFields bounds the cache lines that reading a value touches. The last
// field of a value with more parts holds all the rest.
const maxFields = 64

var zeros [255]byte

func hasHeap(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.kind == bytesField })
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
	for two := range slices.Chunk(src, 2) {
		f := field{fieldKind(two[0]), two[1]}
		if f.kind > bytesField || f.kind == numberField && f.size > 8 {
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
	name  string
	width int // or Variable, for all that is left of the value
}

// maxNumberArray is the longest byte array that is stored as numbers.
const maxNumberArray = 32

func newSplitter(types Types) (s splitter) {
	whole := part{field: field{kind: bytesField}, width: Variable}
	values, err := schema.Parse(types.ValueCodec)
	if err != nil || types.ValueWidth == Variable || values.Width() != types.ValueWidth {
		return splitter{[]part{whole}}
	}
	for _, c := range values.Columns() {
		if c.Width > maxNumberArray {
			s.parts = append(s.parts, part{field{kind: bytesField}, c.Name, c.Width})
			continue
		}
		for left := c.Width; left > 0; left -= 8 {
			s.parts = append(s.parts, part{field{numberField, uint8(min(left, 8))}, c.Name, min(left, 8)})
		}
	}
	if len(s.parts) > maxFields {
		s.parts = append(s.parts[:maxFields-1], whole)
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
		width := p.width
		if width == Variable {
			width = len(value)
		}
		if width > len(value) {
			return pieces, false
		}
		pieces, value = append(pieces, value[:width]), value[width:]
	}
	return pieces, len(value) == 0
}
