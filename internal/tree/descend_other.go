//go:build purego || yields || !amd64

package tree

import "github.com/offheap-go/bbtree/page"

// Here the descent is in Go, and searches each node with simd.Rank.

func findWord(t *Tree, word int64, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return findWordGo(t, word, p)
}

func findBytes(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return findBytesGo(t, key, p)
}
