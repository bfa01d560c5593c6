package show

import (
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"fmt"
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
// them. Bytes that do not decode, as a separator's may not, are quoted.
func Brief(s *schema.Schema, encoded []byte) string {
	fields, err := s.Text(nil, encoded)
	switch {
	case err != nil:
		return Clip(strconv.Quote(string(encoded)))
	case len(fields) == 1 && fields[0] == "":
		return `""`
	case len(fields) == 1:
		return Clip(fields[0])
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields}) // a Builder does not fail
	return Clip(strings.TrimSuffix(line.String(), "\n"))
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

func (k Key) String() string { return Brief(k.Of, k.Bytes) }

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
