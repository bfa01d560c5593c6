package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxNesting bounds the recursion of everything that walks a parsed type.
const maxNesting = 100

// aliases are the Go spellings that Parse takes besides the stored ones.
var aliases = map[string]Kind{
	"int": Int64, "uint": Uint64, "uintptr": Uint64, "byte": Uint8, "rune": Int32,
	"time.Time": Time, "netip.Addr": Addr, "netip.Prefix": Prefix,
}

// Parse reads a type. It takes what String writes, with any spacing, and Go's
// names for the leaves: int, byte, time.Time and so on.
func Parse(text string) (*Type, error) {
	p := parser{text: text, rest: text}
	t, err := p.parseType()
	if err != nil {
		return nil, err
	}
	if p.skipSpace(); p.rest != "" {
		return nil, p.expected("the end of the type")
	}
	return t, nil
}

type parser struct {
	text, rest string
	enclosing  []*Type
}

func (p *parser) parseType() (*Type, error) {
	switch {
	case p.accept("^"):
		return p.backReference()
	case p.accept("["):
		return p.composite(p.arrayOrSlice)
	case p.acceptWord("struct"):
		return p.composite(p.structBody)
	}
	word := p.peekWord()
	kind, known := aliases[word]
	if i := slices.Index(words[:], word); i >= 0 {
		kind, known = Kind(i), true
	}
	if !known {
		return nil, p.expected("a type such as int64, float64, string, []byte, time or struct{A int64; B string}")
	}
	p.accept(word)
	return &Type{Kind: kind}, nil
}

func (p *parser) composite(fill func(*Type) error) (*Type, error) {
	if len(p.enclosing) == maxNesting {
		return nil, p.expected(fmt.Sprintf("at most %d levels of nesting", maxNesting))
	}
	t := new(Type)
	p.enclosing = append(p.enclosing, t)
	err := fill(t)
	p.enclosing = p.enclosing[:len(p.enclosing)-1]
	return t, err
}

func (p *parser) arrayOrSlice(t *Type) (err error) {
	t.Kind = Slice
	if !p.accept("]") {
		t.Kind = Array
		if t.Len, err = p.number(); err != nil {
			return err
		}
		if !p.accept("]") {
			return p.expected("]")
		}
	}
	if t.Elem, err = p.parseType(); err == nil && t.Kind == Slice && t.Elem.Kind == Uint8 {
		*t = Type{Kind: Bytes}
	}
	return err
}

func (p *parser) structBody(t *Type) error {
	t.Kind = Struct
	if !p.accept("{") {
		return p.expected("{")
	}
	taken := map[string]bool{}
	for !p.accept("}") {
		fields, err := p.fields(taken)
		if err != nil {
			return err
		}
		t.Fields = append(t.Fields, fields...)
		if !p.accept(";") && !strings.HasPrefix(p.rest, "}") {
			return p.expected("; or }")
		}
	}
	return nil
}

// fields reads one or more names and the type that they share.
func (p *parser) fields(taken map[string]bool) ([]Field, error) {
	var fields []Field
	for more := true; more; more = p.accept(",") {
		name := p.peekWord()
		if name == "" || name == "_" || taken[name] || strings.Contains(name, ".") || strings.IndexFunc(name, unicode.IsDigit) == 0 {
			return nil, p.expected("a new field name")
		}
		p.accept(name)
		taken[name] = true
		fields = append(fields, Field{Name: name})
	}
	t, err := p.parseType()
	if err != nil {
		return nil, err
	}
	// Shared composites would let a short text stand for a vast type.
	if len(fields) > 1 && !t.Kind.Leaf() {
		return nil, p.expected("one name for each struct, array or slice")
	}
	desc := p.acceptWord("desc")
	for i := range fields {
		fields[i].Type, fields[i].Desc = t, desc
	}
	return fields, nil
}

func (p *parser) backReference() (*Type, error) {
	levels, err := p.number()
	if err != nil {
		return nil, err
	}
	from := len(p.enclosing) - levels
	if from < 0 || !slices.ContainsFunc(p.enclosing[from:], func(t *Type) bool { return t.Kind == Slice }) {
		return nil, p.expected("^ to reach an enclosing type by way of a slice")
	}
	return p.enclosing[from], nil
}

func (p *parser) number() (int, error) {
	word := p.peekWord()
	n, err := strconv.ParseUint(word, 10, 31)
	if err != nil {
		return 0, p.expected("a number below 2147483648")
	}
	p.accept(word)
	return int(n), nil
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *parser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) acceptWord(word string) bool { return p.peekWord() == word && p.accept(word) }

func (p *parser) peekWord() string {
	p.skipSpace()
	after := strings.TrimLeftFunc(p.rest, func(r rune) bool {
		return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
	return p.rest[:len(p.rest)-len(after)]
}

func (p *parser) expected(what string) error {
	found := "the end"
	if p.rest != "" {
		found = fmt.Sprintf("%.20q", p.rest)
	}
	return fmt.Errorf("at byte %d of the type: expected %s, found %s", len(p.text)-len(p.rest), what, found)
}
