package schema

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"reflect"
	"time"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// standIns are Go types that encode as each kind of leaf does.
var standIns = [syntax.Array]reflect.Type{
	syntax.Bool: reflect.TypeFor[bool](),
	syntax.Int8: reflect.TypeFor[int8](), syntax.Uint8: reflect.TypeFor[uint8](),
	syntax.Int16: reflect.TypeFor[int16](), syntax.Uint16: reflect.TypeFor[uint16](),
	syntax.Int32: reflect.TypeFor[int32](), syntax.Uint32: reflect.TypeFor[uint32](),
	syntax.Int64: reflect.TypeFor[int64](), syntax.Uint64: reflect.TypeFor[uint64](),
	syntax.Float32: reflect.TypeFor[float32](), syntax.Float64: reflect.TypeFor[float64](),
	syntax.String: reflect.TypeFor[string](), syntax.Bytes: reflect.TypeFor[string](),
	syntax.Time: reflect.TypeFor[time.Time](),
	syntax.Addr: reflect.TypeFor[netip.Addr](), syntax.Prefix: reflect.TypeFor[netip.Prefix](),
}

// A leaf encodes a type that has no parts, by running a plan on its stand-in.
type leaf struct {
	standIn reflect.Type
	plan    *plan.Plan
}

// newLeaf returns the leaf for a whole key or value, or else for a part of one.
// A part is planned as the only field of a struct, which has the same memory.
func newLeaf(kind syntax.Kind, key, desc, whole bool) (l leaf, err error) {
	l.standIn = standIns[kind]
	t := l.standIn
	if !whole {
		field := reflect.StructField{Name: "Leaf", Type: t}
		if desc {
			field.Tag = `bbtree:"desc"`
		}
		t = reflect.StructOf([]reflect.StructField{field})
	}
	if key {
		l.plan, err = plan.ForKey(t)
	} else {
		l.plan, err = plan.ForValue(t)
	}
	return l, err
}

// scalar reports whether n is written as one piece of text.
func (n *node) scalar() bool { return n.Kind.Leaf() || n.ByteArray() }

// readScalar returns the text of the scalar that src starts with.
func (n *node) readScalar(src []byte) (text string, rest []byte, err error) {
	if n.ByteArray() {
		if len(src) < n.Len {
			return "", nil, errShort
		}
		return hex.EncodeToString(n.appendRaw(nil, src[:n.Len])), src[n.Len:], nil
	}
	v := reflect.New(n.standIn)
	if rest, err = n.plan.DecodeFirst(src, v.UnsafePointer()); err != nil {
		return "", nil, fmt.Errorf("%w: the bytes are not a valid %v", fault.ErrDecode, n.Type)
	}
	return formatLeaf(v), rest, nil
}

// appendScalar is the inverse of readScalar.
func (n *node) appendScalar(dst []byte, text string) ([]byte, error) {
	if n.ByteArray() {
		raw, err := hex.DecodeString(text)
		if err != nil || len(raw) != n.Len {
			return nil, fmt.Errorf("%.40q is not a valid %v, which takes %d hex digits", text, n.Type, 2*n.Len)
		}
		return n.appendRaw(dst, raw), nil
	}
	v := reflect.New(n.standIn)
	if err := parseLeaf(v, text); err != nil {
		return nil, fmt.Errorf("%.40q is not a valid %v: %w", text, n.Type, err)
	}
	return n.plan.Append(dst, v.UnsafePointer())
}

// appendRaw both encodes and decodes a byte array.
func (n *node) appendRaw(dst, b []byte) []byte {
	if !n.desc {
		return append(dst, b...)
	}
	for _, c := range b {
		dst = append(dst, ^c)
	}
	return dst
}
