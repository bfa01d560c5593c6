package survey

import (
	"cmp"
	"fmt"
	"net/netip"
	"reflect"
	"time"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
	"github.com/offheap-go/bbtree/page"
)

// A Decoder tries a map's entries against its codecs. Key or Value is nil if
// nothing that the map can hold would fail it.
type Decoder struct{ Key, Value func(encoded []byte) error }

// NewDecoder returns the decoder for a map with that layout.
func NewDecoder(codecs show.Codecs, layout page.Layout) Decoder {
	keyWidth, valueWidth := -1, -1
	if layout.Kind == page.Fixed {
		keyWidth, valueWidth = int(layout.KeyWidth), int(layout.ValueWidth)
	}
	return Decoder{decoderOf(codecs.Key, keyWidth, plan.ForKey), decoderOf(codecs.Value, valueWidth, plan.ForValue)}
}

// Try decodes an entry.
func (d Decoder) Try(key, value []byte) error {
	if d.Key != nil {
		if err := d.Key(key); err != nil {
			return fmt.Errorf("its key: %w", err)
		}
	}
	if d.Value != nil {
		if err := d.Value(value); err != nil {
			return fmt.Errorf("its value: %w", err)
		}
	}
	return nil
}

// Needed reports whether any entry could fail.
func (d Decoder) Needed() bool { return d.Key != nil || d.Value != nil }

// decoderOf runs the plan that a program would, which is many times faster than
// making text. The layout guarantees width, unless that is -1.
func decoderOf(s *schema.Schema, width int, planFor func(reflect.Type) (*plan.Plan, error)) func([]byte) error {
	const largest = 4096 // a stand-in is cleared for every entry
	var text []byte
	asText := func(encoded []byte) (err error) {
		text, err = s.AppendJSON(text[:0], encoded)
		return err
	}
	switch {
	case s.Name() == string(syntax.JSON):
		return asText
	case s.Type() == nil:
		return nil
	case s.Least() > largest:
		return asText
	}
	t := standIn(s.Type())
	if t == nil {
		return asText
	}
	p, err := planFor(t)
	switch {
	case err != nil:
		return asText
	case p.Shape != plan.General && p.Width == width, p.Shape == plan.String, p.Shape == plan.Bytes:
		return nil
	}
	target := reflect.New(t)
	anyBytes, value := p.Shape != plan.General, target.Elem()
	return func(encoded []byte) error {
		if anyBytes && len(encoded) == p.Width {
			return nil
		}
		value.SetZero()
		if err := p.Decode(encoded, target.UnsafePointer()); err != nil {
			return cmp.Or(asText(encoded), err) // which has the stored names of the fields
		}
		return nil
	}
}

var leafTypes = [syntax.Array]reflect.Type{
	syntax.Bool: reflect.TypeFor[bool](),
	syntax.Int8: reflect.TypeFor[int8](), syntax.Uint8: reflect.TypeFor[uint8](),
	syntax.Int16: reflect.TypeFor[int16](), syntax.Uint16: reflect.TypeFor[uint16](),
	syntax.Int32: reflect.TypeFor[int32](), syntax.Uint32: reflect.TypeFor[uint32](),
	syntax.Int64: reflect.TypeFor[int64](), syntax.Uint64: reflect.TypeFor[uint64](),
	syntax.Float32: reflect.TypeFor[float32](), syntax.Float64: reflect.TypeFor[float64](),
	syntax.String: reflect.TypeFor[string](), syntax.Bytes: reflect.TypeFor[[]byte](),
	syntax.Time: reflect.TypeFor[time.Time](),
	syntax.Addr: reflect.TypeFor[netip.Addr](), syntax.Prefix: reflect.TypeFor[netip.Prefix](),
}

// standIn returns a Go type that encodes as t does. It returns nil for an array
// or slice of anything but leaves, which may be recursive or vast.
func standIn(t *syntax.Type) reflect.Type {
	switch {
	case t.Kind.Leaf():
		return leafTypes[t.Kind]
	case t.Kind == syntax.Array && t.Elem.Kind.Leaf():
		return reflect.ArrayOf(t.Len, leafTypes[t.Elem.Kind])
	case t.Kind == syntax.Slice && t.Elem.Kind.Leaf():
		return reflect.SliceOf(leafTypes[t.Elem.Kind])
	case t.Kind != syntax.Struct:
		return nil
	}
	fields := make([]reflect.StructField, len(t.Fields))
	for i, f := range t.Fields {
		if fields[i] = (reflect.StructField{Name: fmt.Sprint("F", i), Type: standIn(f.Type)}); fields[i].Type == nil {
			return nil
		}
		if f.Desc {
			fields[i].Tag = `bbtree:"desc"`
		}
	}
	return reflect.StructOf(fields)
}
