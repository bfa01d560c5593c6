//go:build purego || !amd64

package page

import "github.com/offheap-go/bbtree/internal/entry"

func copyCells(n *Node, b *entry.Batch, i, step, count int, keysOnly bool) (done int) {
	return copyCellsGo(n, b, i, step, count, keysOnly)
}
