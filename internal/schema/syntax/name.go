package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

// A Family is a source of codecs.
type Family string

// The families.
const (
	Key    Family = "key"    // codec.Key
	Value  Family = "value"  // codec.Value
	JSON   Family = "json"   // codec.JSON
	Binary Family = "binary" // codec.Binary
	User   Family = "codec"  // a user's own codec
	KeyBy  Family = "keyby"  // codec.KeyBy
)

// A Name is what a file keeps about a codec. It starts with the family, so a
// user's codec cannot pass for another, whatever it calls itself:
//
//	key struct{A int64; B string desc}
//	value []float64
//	json
//	binary
//	codec "protobuf"
//	keyby "folded" string
type Name struct {
	Family Family
	Label  string // of User and KeyBy: what the user called it
	Type   *Type  // of Key, Value and KeyBy
}

func (f Family) labeled() bool { return f == User || f == KeyBy }
func (f Family) typed() bool   { return f == Key || f == Value || f == KeyBy }

func (n Name) String() string {
	s := string(n.Family)
	if n.Family.labeled() {
		s += " " + strconv.Quote(n.Label)
	}
	if n.Family.typed() {
		s += " " + n.Type.String()
	}
	return s
}

// IsName reports whether text starts as a name does, which no type does.
func IsName(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	f := Family(word)
	return f.labeled() || f.typed() || f == JSON || f == Binary
}

// ParseName reads what Name.String writes.
func ParseName(text string) (Name, error) {
	word, rest, _ := strings.Cut(text, " ")
	n := Name{Family: Family(word)}
	if !IsName(text) {
		return Name{}, fmt.Errorf("no family of codecs is called %.20q", word)
	}
	if n.Family.labeled() {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return Name{}, fmt.Errorf("expected a quoted name after %s, found %.20q", word, rest)
		}
		n.Label, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest = rest[len(quoted):]
	}
	if n.Family.typed() {
		var err error
		n.Type, err = Parse(rest)
		return n, err
	}
	if rest != "" {
		return Name{}, fmt.Errorf("expected the end of the name, found %.20q", rest)
	}
	return n, nil
}
