//go:build !purego

package packfile

import "unsafe"

const hasAssembly = true

// descendWords finds the last key that is at most word, which must not be below
// the first. It returns the key's leaf, that leaf's first column, and the key's
// index in the file.
//
//go:noescape
func descendWords(d *descent, word uint64) (leaf, columns unsafe.Pointer, index int, equal bool)

// descendFront is descendWords for a key that shares matched bytes with the
// file's first. It returns how many it shares with the key found, or -1 if it
// gives up: at a block with wide codes, or when key ends so near the end of a
// page that a vector load would cross it.
//
//go:noescape
func descendFront(d *descent, key []byte, matched int) (leaf, columns unsafe.Pointer, index, shared int)
