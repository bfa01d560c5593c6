package bbtree

import "github.com/offheap-go/bbtree/internal/view"

// A Batch gathers writes to one map, or to the maps of one store, that are then
// committed together. After a crash, and in any snapshot, they are all there or
// none is; a reader of the live maps may see one map's before another's.
//
// The zero Batch is empty and ready. It is for one goroutine at a time.
type Batch view.Batch

// Len returns the number of writes in the batch.
func (b *Batch) Len() int { return (*view.Batch)(b).Len() }

// Reset empties the batch, and forgets any error.
func (b *Batch) Reset() { (*view.Batch)(b).Reset() }

// SetIn adds to b the storing of v under k. It copies both. If they cannot be
// stored, Commit returns the error.
func (m *Map[K, V]) SetIn(b *Batch, k K, v V) { m.view().SetIn((*view.Batch)(b), k, v) }

// DeleteIn adds to b the removal of k.
func (m *Map[K, V]) DeleteIn(b *Batch, k K) { m.view().DeleteIn((*view.Batch)(b), k) }

// Commit makes the writes of b, in order, and empties it. After an error nothing
// has changed, b included. Other writers of its maps wait meanwhile; readers do not.
func (m *Map[K, V]) Commit(b *Batch) error { return m.view().Commit((*view.Batch)(b)) }
