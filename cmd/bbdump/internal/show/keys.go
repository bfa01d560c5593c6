package show

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/schema"
)

// Unknown is the stored name that stands in for a codec whose own is lost.
const Unknown = `codec "unknown"`

// Codecs reads and writes a map's entries as text.
type Codecs struct{ Key, Value *schema.Schema }

// CodecsNamed returns the codecs with these stored names. One that cannot be
// parsed works in hex.
func CodecsNamed(key, value string) Codecs { return Codecs{named(key), named(value)} }

func named(stored string) *schema.Schema {
	s, err := schema.Parse(stored)
	if err != nil {
		return named(Unknown)
	}
	return s
}

// Brief writes a key or value on part of a line, its fields as SplitKey reads
// them. Bytes that do not decode are quoted.
func Brief(s *schema.Schema, encoded []byte) string {
	text, ok := oneLine(s, encoded)
	if !ok {
		text = strconv.Quote(string(encoded))
	}
	return Clip(text)
}

func oneLine(s *schema.Schema, encoded []byte) (text string, ok bool) {
	fields, err := s.Text(encoded)
	switch {
	case err != nil:
		return "", false
	case len(fields) == 1:
		return cmp.Or(fields[0], `""`), true
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields}) // a Builder does not fail
	return strings.TrimSuffix(line.String(), "\n"), true
}

// SplitKey divides a key that was typed as one argument into its fields.
func SplitKey(s *schema.Schema, text string) ([]string, error) {
	switch count := len(s.Header()); {
	case count == 0 && text == "":
		return nil, nil
	case count <= 1 || text == "":
		return []string{text}, nil
	}
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(records) != 1 {
		return nil, fmt.Errorf("write the fields of %v as one line of CSV", s)
	}
	return records[0], nil
}

// A Key is a key or separator that a report mentions.
type Key struct {
	Bytes []byte
	Of    *schema.Schema
}

// String writes the key. A separator is often only the start of one, and is then
// shown as ~ and some key that starts that way.
func (k Key) String() string {
	const longest, mostPadding = 160, 32
	if text, ok := oneLine(k.Of, k.Bytes); ok {
		return clip(text, longest)
	}
	for padding := 1; padding <= mostPadding; padding++ {
		for _, filler := range []byte{0, 0xff} { // 0xff is zero in a descending field
			if text, ok := oneLine(k.Of, slices.Concat(k.Bytes, bytes.Repeat([]byte{filler}, padding))); ok {
				return "~" + clip(text, longest)
			}
		}
	}
	return clip(strconv.Quote(string(k.Bytes)), longest)
}

// MarshalJSON gives both the text, which may be clipped, and the exact bytes.
func (k Key) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"text": k.String(), "hex": hex.EncodeToString(k.Bytes)})
}

// A Range is the keys from one up to another. A nil end is open.
type Range struct {
	From  *Key `json:"from"`
	Below *Key `json:"below"`
}

// RangeOf copies the range between the gaps that bound a node.
func RangeOf(s *schema.Schema, lo, hi entry.Gap) Range {
	end := func(g entry.Gap) *Key {
		if !g.Keyed() {
			return nil
		}
		return &Key{append([]byte{}, g.Key...), s}
	}
	return Range{end(lo), end(hi)}
}

func (r Range) String() string {
	switch {
	case r.From == nil && r.Below == nil:
		return "all keys"
	case r.From == nil:
		return fmt.Sprintf("key < %v", r.Below)
	case r.Below == nil:
		return fmt.Sprintf("%v ≤ key", r.From)
	}
	return fmt.Sprintf("%v ≤ key < %v", r.From, r.Below)
}
