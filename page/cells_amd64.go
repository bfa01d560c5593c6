//go:build !purego

package page

import "github.com/offheap-go/bbtree/simd"

//go:noescape
func insertCellSIMD(n *Node, i int, summary int64, tail, value []byte, wide bool)

//go:noescape
func removeCellsSIMD(n *Node, i, j int)

func (n *Node) insertCell(i int, summary int64, tail, value []byte) {
	if level := simd.Level(); level != simd.Go {
		insertCellSIMD(n, i, summary, tail, value, level == simd.AVX512)
	} else {
		n.insertCellGo(i, summary, tail, value)
	}
}

func (n *Node) removeCells(i, j int) {
	if simd.Level() != simd.Go {
		removeCellsSIMD(n, i, j)
	} else {
		n.removeCellsGo(i, j)
	}
}
