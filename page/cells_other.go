//go:build !amd64 || purego

package page

func (n *Node) insertCell(i int, summary int64, tail, value []byte) {
	n.insertCellGo(i, summary, tail, value)
}

func (n *Node) removeCells(i, j int) { n.removeCellsGo(i, j) }
