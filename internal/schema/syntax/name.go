package syntax

import "strconv"

// A Role says which of the two default encodings a type has.
type Role string

// The roles.
const (
	Key   Role = "key"
	Value Role = "value"
)

// The stored names of codec.JSON and codec.Binary.
const (
	JSONName   = "json"
	BinaryName = "binary"
)

// DefaultName returns the stored name of a default codec: key uint64.
func DefaultName(role Role, t *Type) string { return string(role) + " " + t.String() }

// UserName returns the stored name of a user's codec: codec "name". The quotes
// keep it apart from every other name, whatever the user chose.
func UserName(name string) string { return "codec " + strconv.Quote(name) }

// KeyByName returns the stored name of a codec that writes the encoding of the
// default codec under: codec "name" as key string.
func KeyByName(name, under string) string { return UserName(name) + " as " + under }
