package bbtree

import "github.com/offheap-go/bbtree/internal/view"

// A Cursor steps through a span in either direction. It is for one goroutine,
// though others may write the map meanwhile, and needs no closing.
//
// Each move reports whether the cursor is at an entry. Off an end it stays
// invalid until First, Last, Seek or SeekFloor. If its entry is deleted, it
// keeps that key and value, and moves on to the key's current neighbour.
type Cursor[K, V any] view.Cursor[K, V]

func (c *Cursor[K, V]) view() *view.Cursor[K, V] { return (*view.Cursor[K, V])(c) }

// First moves to the least key.
func (c *Cursor[K, V]) First() bool { return c.view().First() }

// Last moves to the greatest key.
func (c *Cursor[K, V]) Last() bool { return c.view().Last() }

// Seek moves to the least key at or above k.
func (c *Cursor[K, V]) Seek(k K) bool { return c.view().Seek(k) }

// SeekFloor moves to the greatest key at or below k.
func (c *Cursor[K, V]) SeekFloor(k K) bool { return c.view().SeekFloor(k) }

// Next moves to the next greater key.
func (c *Cursor[K, V]) Next() bool { return (*view.Cursor[K, V])(c).Next() }

// Prev moves to the next lesser key.
func (c *Cursor[K, V]) Prev() bool { return (*view.Cursor[K, V])(c).Prev() }

// Valid reports whether the cursor is at an entry.
func (c *Cursor[K, V]) Valid() bool { return c.view().Valid() }

// Key returns the entry's key, or the zero key if the cursor is invalid.
func (c *Cursor[K, V]) Key() K { return (*view.Cursor[K, V])(c).Key() }

// Value returns the entry's value, or the zero value if the cursor is invalid.
func (c *Cursor[K, V]) Value() V { return (*view.Cursor[K, V])(c).Value() }

// Raw returns the entry's encoded key and value, which are reused when the
// cursor moves.
func (c *Cursor[K, V]) Raw() (key, value []byte) { return c.view().Raw() }
