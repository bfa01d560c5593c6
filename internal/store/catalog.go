package store

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

const (
	// DefaultName is the name of a map that was given none.
	DefaultName = "default"
	// MaxName is the length of the longest name.
	MaxName = 1024
)

// A Type is what a file knows of a map's keys and values.
type Type struct {
	Key, Value string // the codecs' stored names
	Layout     page.Layout
}

// Match says how to read entries of type t as wanted: as they are, or through
// a converter of their values. Its error wraps ErrType.
func (t Type) Match(wanted Type) (*schema.Converter, error) {
	converter, err := schema.Match(t.Key, wanted.Key)
	if err != nil {
		return nil, err
	} else if converter != nil {
		return nil, fmt.Errorf("%w: the keys are stored as %s, not %s", fault.ErrType, t.Key, wanted.Key)
	}
	if converter, err = schema.Match(t.Value, wanted.Value); err == nil && converter == nil && t.Layout != wanted.Layout {
		return nil, fmt.Errorf("%w: the entries are stored as %v, not %v", fault.ErrType, t.Layout, wanted.Layout)
	}
	return converter, err
}

func (t Type) appendTo(b []byte) []byte {
	b = append(b, byte(t.Layout.Kind), t.Layout.KeyWidth, t.Layout.ValueWidth)
	return appendText(appendText(b, t.Key), t.Value)
}

// ParseType reads the value of a log's Create record.
func ParseType(b []byte) (Type, error) {
	p := parser{rest: b}
	t := p.mapType()
	if p.failed || len(p.rest) > 0 {
		return Type{}, fmt.Errorf("%w: a map's type is malformed", fault.ErrCorrupt)
	}
	return t, nil
}

// A Listing is a map's entry in the catalog.
type Listing struct {
	Name string
	ID   wal.MapID
	Type
	Root    arena.Slot // 0 if it has none
	Entries int64
}

func encodeCatalog(listings []Listing) (b []byte) {
	for _, l := range listings {
		b = binary.AppendUvarint(b, uint64(l.ID))
		b = binary.AppendUvarint(b, uint64(l.Root))
		b = binary.AppendUvarint(b, uint64(l.Entries))
		b = l.appendTo(appendText(b, l.Name))
	}
	return b
}

// ParseCatalog reads listings whose ids ascend, up to lastMap. With an error,
// it returns those before the malformed one.
func ParseCatalog(b []byte, lastMap wal.MapID) (listings []Listing, err error) {
	names := make(map[string]bool)
	var previous wal.MapID
	for p := (parser{rest: b}); len(p.rest) > 0; {
		var l Listing
		l.ID = wal.MapID(p.number(uint64(lastMap)))
		l.Root = arena.Slot(p.number(math.MaxUint32))
		l.Entries = int64(p.number(math.MaxInt64))
		l.Name, l.Type = p.text(), p.mapType()
		if p.failed || l.ID <= previous || names[l.Name] || len(l.Name) > MaxName {
			return listings, fmt.Errorf("listing %d of the catalog is malformed", len(listings))
		}
		listings, names[l.Name], previous = append(listings, l), true, l.ID
	}
	return listings, nil
}

func appendText(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

// A parser reads fields from bytes that may be anything. Once it has failed,
// it yields zeros.
type parser struct {
	rest   []byte
	failed bool
}

func (p *parser) fail() { p.rest, p.failed = nil, true }

func (p *parser) number(most uint64) uint64 {
	x, n := binary.Uvarint(p.rest)
	if n <= 0 || x > most {
		p.fail()
		return 0
	}
	p.rest = p.rest[n:]
	return x
}

func (p *parser) bytes(n uint64) []byte {
	if n > uint64(len(p.rest)) {
		p.fail()
		return nil
	}
	b := p.rest[:n]
	p.rest = p.rest[n:]
	return b
}

func (p *parser) text() string { return string(p.bytes(p.number(math.MaxUint32))) }

func (p *parser) mapType() Type {
	var b [3]byte
	copy(b[:], p.bytes(uint64(len(b))))
	layout := page.Layout{Kind: page.Kind(b[0]), KeyWidth: b[1], ValueWidth: b[2]}
	if layout != page.LayoutFor(-1, -1) && layout != page.LayoutFor(int(b[1]), int(b[2])) {
		p.fail()
	}
	return Type{Key: p.text(), Value: p.text(), Layout: layout}
}
