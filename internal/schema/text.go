package schema

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/offheap-go/bbtree/internal/schema/rawjson"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A cell is a part of a type that has one text field: a struct has its fields'
// cells, and anything else is one.
type cell struct {
	path string
	*node
}

func (n *node) appendCells(cells []cell, path string) []cell {
	if n.Kind != syntax.Struct {
		return append(cells, cell{path, n})
	}
	for i, f := range n.fields {
		cells = f.appendCells(cells, join(path, n.Fields[i].Name))
	}
	return cells
}

func (c cell) locate(err error) error {
	if c.path == "" {
		return err
	}
	return inField(c.path, err)
}

// Header returns the paths of the fields that Text returns, such as Pos.X.
// Anything but a struct has one field, whose path is empty; struct{} has none.
func (s *Schema) Header() []string {
	if s.root == nil {
		return []string{""}
	}
	paths := make([]string, len(s.cells))
	for i, c := range s.cells {
		paths[i] = c.path
	}
	return paths
}

// AppendText adds to dst the fields of an encoded key or value as printable text,
// each followed by a tab. Strings are themselves, unless a terminal or a
// spreadsheet would act on them: then they are quoted as in Go. Byte arrays and
// the bytes of unknown codecs are hex, and other arrays and slices are JSON.
//
// An error wraps fault.ErrDecode.
func (s *Schema) AppendText(dst, encoded []byte) (out []byte, err error) {
	switch {
	case s.name.Family == syntax.JSON:
		return append(quoteFrom(append(dst, encoded...), len(dst)), '\t'), nil
	case s.root == nil:
		return append(hex.AppendEncode(dst, encoded), '\t'), nil
	}
	out = dst
	for _, c := range s.cells {
		if out, encoded, err = c.formatCell(out, encoded); err != nil {
			return dst, c.locate(err)
		}
		out = append(out, '\t')
	}
	if len(encoded) > 0 {
		return dst, errLeftOver
	}
	return out, nil
}

// Text returns the fields that AppendText writes.
func (s *Schema) Text(encoded []byte) ([]string, error) {
	text, err := s.AppendText(nil, encoded)
	fields := strings.Split(string(text), "\t")
	return fields[:len(fields)-1], err
}

// FromText is the inverse of Text: it adds to dst the encoding of the fields.
func (s *Schema) FromText(dst []byte, fields []string) ([]byte, error) {
	want := len(s.cells)
	if s.root == nil {
		want = 1
	}
	if len(fields) != want {
		return dst, fmt.Errorf("%s takes %d fields, not %d", s, want, len(fields))
	}
	switch {
	case s.name.Family == syntax.JSON:
		return appendCompact(dst, []byte(unquote(fields[0])))
	case s.root == nil:
		raw, err := hex.DecodeString(fields[0])
		if err != nil {
			return dst, fmt.Errorf("%s takes pairs of hex digits, not %.40q", s, fields[0])
		}
		return append(dst, raw...), nil
	}
	return s.appendFields(dst, fields)
}

// PrefixFromText adds to dst the bytes that start exactly those keys whose first
// fields are the given ones. With lastAsPrefix, a last field that is a string or
// []byte need only start with its text. A key that is all one string, or of an
// unknown codec, is always matched as a prefix.
func (s *Schema) PrefixFromText(dst []byte, fields []string, lastAsPrefix bool) ([]byte, error) {
	if len(fields) == 0 {
		return dst, nil
	}
	if s.root == nil || s.root.Kind != syntax.Struct || len(fields) > len(s.cells) {
		return s.FromText(dst, fields)
	}
	out, err := s.appendFields(dst, fields)
	if last := s.cells[len(fields)-1]; err == nil && lastAsPrefix && last.key && last.Kind.Text() {
		out = out[:len(out)-1] // without the terminator
	}
	return out, err
}

func (s *Schema) appendFields(dst []byte, fields []string) (out []byte, err error) {
	out = dst
	for i, text := range fields {
		if out, err = s.cells[i].parseCell(out, text); err != nil {
			return dst, s.cells[i].locate(err)
		}
	}
	return out, nil
}

func (n *node) formatCell(dst, src []byte) (out, rest []byte, err error) {
	if !n.scalar() {
		return n.toJSON(dst, src, 0)
	}
	if out, rest, err = n.formatScalar(dst, src); n.freeText() {
		out = quoteFrom(out, len(dst))
	}
	return out, rest, err
}

func (n *node) parseCell(dst []byte, text string) ([]byte, error) {
	if !n.scalar() {
		v, err := rawjson.Parse([]byte(text))
		if err != nil {
			return nil, err
		}
		return n.fromJSON(dst, v, 0)
	}
	if n.freeText() {
		text = unquote(text)
	}
	return n.parseScalar(dst, text)
}

// freeText reports whether n's text can hold any bytes, as an address's zone can.
func (n *node) freeText() bool { return n.Kind.Text() || n.Kind == syntax.Addr }

// quoteFrom quotes text[start:], if it has to be.
func quoteFrom(text []byte, start int) []byte {
	if field := text[start:]; plain(field) && !formula(field) {
		return text
	}
	s, unprintable := string(text[start:]), func(r rune) bool { return !strconv.IsPrint(r) }
	if !utf8.ValidString(s) || strings.ContainsFunc(s, unprintable) || formula(s) || unquote(s) != s {
		return strconv.AppendQuote(text[:start], s)
	}
	return text
}

// unquote undoes quoteFrom. Quotes that it had no cause to add are part of the
// text, so a field from elsewhere that reads "like this" keeps them.
func unquote(field string) string {
	if !strings.HasPrefix(field, `"`) {
		return field
	}
	if s, err := strconv.Unquote(field); err == nil && utf8.ValidString(field) && (strings.Contains(field, `\`) || formula(s)) {
		return s
	}
	return field
}

// formula reports whether a spreadsheet would evaluate s.
func formula[Text string | []byte](s Text) bool {
	for len(s) > 0 && s[0] == ' ' {
		s = s[1:]
	}
	return len(s) > 0 && strings.IndexByte("=+-@", s[0]) >= 0
}
