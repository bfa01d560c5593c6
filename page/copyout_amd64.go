//go:build !purego

package page

import (
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
)

// copyCells is copyCellsGo in a third of the instructions. It needs only SSE2.
//
//go:noescape
func copyCells(n *Node, b *entry.Batch, i, step, count int, keysOnly bool) (done int)

//nolint:unused // the kernel's
const (
	batchLen       = unsafe.Offsetof(entry.Batch{}.Len)
	batchKeys      = unsafe.Offsetof(entry.Batch{}.Keys)
	batchValues    = unsafe.Offsetof(entry.Batch{}.Values)
	batchKeyEnds   = unsafe.Offsetof(entry.Batch{}.KeyEnds)
	batchValueEnds = unsafe.Offsetof(entry.Batch{}.ValueEnds)
)
