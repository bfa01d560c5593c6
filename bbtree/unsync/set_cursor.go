package unsync

import "github.com/offheap-go/bbtree/internal/view"

// A SetCursor steps through a span of a set in either direction: bbtree.Cursor
// without the values. It needs no closing.
//
// Each move reports whether the cursor is at a key. Off an end it stays invalid
// until First, Last, Seek or SeekFloor. If its key is deleted, it keeps that key,
// and moves on to the current neighbour.
type SetCursor[K any] view.Cursor[K, struct{}]

func (c *SetCursor[K]) view() *view.Cursor[K, struct{}] { return (*view.Cursor[K, struct{}])(c) }

// First moves to the least key.
func (c *SetCursor[K]) First() bool { return c.view().First() }

// Last moves to the greatest key.
func (c *SetCursor[K]) Last() bool { return c.view().Last() }

// Seek moves to the least key at or above k.
func (c *SetCursor[K]) Seek(k K) bool { return c.view().Seek(k) }

// SeekFloor moves to the greatest key at or below k.
func (c *SetCursor[K]) SeekFloor(k K) bool { return c.view().SeekFloor(k) }

// Next moves to the next greater key.
func (c *SetCursor[K]) Next() bool { return (*view.Cursor[K, struct{}])(c).Next() }

// Prev moves to the next lesser key.
func (c *SetCursor[K]) Prev() bool { return (*view.Cursor[K, struct{}])(c).Prev() }

// Valid reports whether the cursor is at a key.
func (c *SetCursor[K]) Valid() bool { return c.view().Valid() }

// Key returns the key, or the zero key if the cursor is invalid.
func (c *SetCursor[K]) Key() K { return (*view.Cursor[K, struct{}])(c).Key() }

// Raw returns the encoded key, which is reused when the cursor moves.
func (c *SetCursor[K]) Raw() []byte {
	key, _ := c.view().Raw()
	return key
}
