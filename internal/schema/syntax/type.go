// Package syntax reads and writes the notation for stored types:
//
//	type   = word | "[" length "]" type | "[]" type | "^" levels
//	       | "struct{" [ field { ";" field } ] "}" .
//	field  = name { "," name } type [ "desc" ] .
//	word   = "bool" | "int8" … "int64" | "uint8" … "uint64" | "float32" | "float64"
//	       | "string" | "time" | "ipaddr" | "ipprefix" .
//
// A recursive type refers back with "^n" to the n-th struct, array or slice
// that encloses the reference, so a tree is struct{Kids []^2}.
package syntax

import (
	"slices"
	"strconv"
)

// A Kind is a family of types that share an encoding.
type Kind uint8

// The kinds. Those before Array are the leaves, which have no parts.
const (
	Bool Kind = iota
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	String
	Bytes
	Time
	Addr
	Prefix
	Array
	Slice
	Struct
)

var words = [Array]string{
	Bool: "bool", Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64",
	Float32: "float32", Float64: "float64", String: "string", Bytes: "[]byte",
	Time: "time", Addr: "ipaddr", Prefix: "ipprefix",
}

// Leaf reports whether types of this kind have no parts.
func (k Kind) Leaf() bool { return k < Array }

// Number reports whether k is an integer or a float.
func (k Kind) Number() bool { return Int8 <= k && k <= Float64 }

// Float reports whether k is a float.
func (k Kind) Float() bool { return k == Float32 || k == Float64 }

// Text reports whether k is string or []byte.
func (k Kind) Text() bool { return k == String || k == Bytes }

// Signed reports whether k is a signed integer.
func (k Kind) Signed() bool { return Int8 <= k && k <= Int64 }

// Unsigned reports whether k is an unsigned integer.
func (k Kind) Unsigned() bool { return Uint8 <= k && k <= Uint64 }

// A Type is what an encoding depends on, and nothing else about a Go type.
// Types form a tree, except that a recursive one points back at an ancestor;
// every such cycle passes through a slice.
type Type struct {
	Kind   Kind
	Len    int     // of an Array
	Elem   *Type   // of an Array or Slice
	Fields []Field // of a Struct
}

// A Field is a stored field of a struct.
type Field struct {
	Name string
	Type *Type
	Desc bool // sorts in reverse; only in keys
}

// ByteArray reports whether t is [N]byte.
func (t *Type) ByteArray() bool { return t.Kind == Array && t.Elem.Kind == Uint8 }

// String returns t in the one spelling that files store.
func (t *Type) String() string { return string(t.append(nil, nil)) }

func (t *Type) append(dst []byte, enclosing []*Type) []byte {
	if t.Kind.Leaf() {
		return append(dst, words[t.Kind]...)
	}
	if i := slices.Index(enclosing, t); i >= 0 {
		return strconv.AppendInt(append(dst, '^'), int64(len(enclosing)-i), 10)
	}
	enclosing = append(enclosing, t)
	switch t.Kind {
	case Slice:
		return t.Elem.append(append(dst, "[]"...), enclosing)
	case Array:
		dst = append(strconv.AppendInt(append(dst, '['), int64(t.Len), 10), ']')
		if t.ByteArray() {
			return append(dst, "byte"...)
		}
		return t.Elem.append(dst, enclosing)
	}
	dst = append(dst, "struct{"...)
	for i, f := range t.Fields {
		if i > 0 {
			dst = append(dst, "; "...)
		}
		dst = f.Type.append(append(append(dst, f.Name...), ' '), enclosing)
		if f.Desc {
			dst = append(dst, " desc"...)
		}
	}
	return append(dst, '}')
}
