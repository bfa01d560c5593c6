// Package fault holds the sentinel errors that every layer wraps and that
// package bbtree exports and documents.
package fault

import "errors"

// The sentinels, for errors.Is.
var (
	ErrClosed   = errors.New("bbtree: closed")
	ErrFull     = errors.New("bbtree: out of space")
	ErrTooLarge = errors.New("bbtree: entry too large")
	ErrCorrupt  = errors.New("bbtree: corrupt data")
	ErrLocked   = errors.New("bbtree: file is locked")
	ErrReadOnly = errors.New("bbtree: read-only")
	ErrType     = errors.New("bbtree: wrong type")
	ErrVersion  = errors.New("bbtree: unsupported format version")
	ErrDecode   = errors.New("bbtree: cannot decode")
	ErrOrder    = errors.New("bbtree: keys out of order")
)
