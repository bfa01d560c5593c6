package plan

import (
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

var leafKinds = map[reflect.Kind]syntax.Kind{
	reflect.Bool: syntax.Bool, reflect.String: syntax.String,
	reflect.Int8: syntax.Int8, reflect.Int16: syntax.Int16, reflect.Int32: syntax.Int32,
	reflect.Int64: syntax.Int64, reflect.Int: syntax.Int64,
	reflect.Uint8: syntax.Uint8, reflect.Uint16: syntax.Uint16, reflect.Uint32: syntax.Uint32,
	reflect.Uint64: syntax.Uint64, reflect.Uint: syntax.Uint64, reflect.Uintptr: syntax.Uint64,
	reflect.Float32: syntax.Float32, reflect.Float64: syntax.Float64,
}

var leafStructs = map[reflect.Type]syntax.Kind{
	reflect.TypeFor[time.Time]():    syntax.Time,
	reflect.TypeFor[netip.Addr]():   syntax.Addr,
	reflect.TypeFor[netip.Prefix](): syntax.Prefix,
}

func leafKind(t reflect.Type) (syntax.Kind, bool) {
	switch t.Kind() {
	case reflect.Slice:
		return syntax.Bytes, t.Elem().Kind() == reflect.Uint8
	case reflect.Struct:
		for leaf, kind := range leafStructs {
			// Their fields are unexported, so only types defined from them convert.
			if t.ConvertibleTo(leaf) {
				return kind, true
			}
		}
	}
	kind, ok := leafKinds[t.Kind()]
	return kind, ok
}

// describe returns the schema of t, or says why it has no default codec.
func describe(role syntax.Family, t reflect.Type) (*syntax.Type, error) {
	d := describer{role: role, root: t, enclosing: map[reflect.Type]*syntax.Type{}}
	return d.describe(t, "")
}

type describer struct {
	role      syntax.Family
	root      reflect.Type
	enclosing map[reflect.Type]*syntax.Type
}

func (d *describer) describe(t reflect.Type, path string) (*syntax.Type, error) {
	if kind, ok := leafKind(t); ok {
		return &syntax.Type{Kind: kind}, nil
	}
	if ancestor := d.enclosing[t]; ancestor != nil {
		return ancestor, nil
	}
	s := new(syntax.Type)
	d.enclosing[t] = s
	defer delete(d.enclosing, t)

	var err error
	switch {
	case t.Kind() == reflect.Struct:
		s.Kind = syntax.Struct
		s.Fields, err = d.fields(t, path)
	case t.Kind() == reflect.Array:
		s.Kind, s.Len = syntax.Array, t.Len()
		s.Elem, err = d.describe(t.Elem(), path+"[]")
	case t.Kind() == reflect.Slice && d.role == syntax.Value:
		s.Kind = syntax.Slice
		s.Elem, err = d.describe(t.Elem(), path+"[]")
	default:
		err = d.refuse(path, fmt.Sprintf("%v has no default encoding; %s", t, d.wayOut(path)))
	}
	return s, err
}

func (d *describer) fields(t reflect.Type, path string) ([]syntax.Field, error) {
	var fields []syntax.Field
	for f := range t.Fields() {
		path := path + "." + f.Name
		tag, tagged := f.Tag.Lookup("bbtree")
		switch {
		case !tagged && mentionsTagKey(f.Tag), tag != "" && tag != "desc" && tag != "-":
			return nil, d.refuse(path, fmt.Sprintf("the tag `%s` is not understood; write `bbtree:\"desc\"` or `bbtree:\"-\"`", f.Tag))
		case f.Name == "_":
			continue
		case tag == "-" && d.role == syntax.Key:
			return nil, d.refuse(path, "skipping it would make different keys one; to order by some of the fields, use codec.KeyBy")
		case tag == "-":
			continue
		}
		s, err := d.describe(f.Type, path)
		if err != nil {
			return nil, err
		}
		fields = append(fields, syntax.Field{Name: f.Name, Type: s, Desc: tag == "desc" && d.role == syntax.Key})
	}
	return fields, nil
}

// mentionsTagKey finds tags that are meant for us but that Lookup passes over,
// such as bbtree:desc and bbtree: "desc".
func mentionsTagKey(tag reflect.StructTag) bool {
	for i, part := range strings.Split(strings.ToLower(string(tag)), `"`) {
		if outsideQuotes := i%2 == 0; outsideQuotes && strings.Contains(part, "bbtree") {
			return true
		}
	}
	return false
}

func (d *describer) wayOut(path string) string {
	if d.role == syntax.Key {
		return "pass codec.KeyBy or a Codec of your own to WithKeys"
	}
	const codecs = "pass codec.JSON, codec.Binary or a Codec of your own to WithValues"
	if strings.Contains(path, ".") {
		return "skip the field with the tag `bbtree:\"-\"`, or " + codecs
	}
	return codecs
}

func (d *describer) refuse(path, reason string) error {
	if path != "" {
		reason = "field " + strings.TrimPrefix(path, ".") + ": " + reason
	}
	return fmt.Errorf("%w: %s type %v: %s", fault.ErrType, d.role, d.root, reason)
}
