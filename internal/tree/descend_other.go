//go:build purego || yields || !amd64

package tree

import "github.com/offheap-go/bbtree/page"

// Here the descent is in Go, and searches each node with the kernels of package simd.

func findWord(t *Tree, word int64, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return findWordGo(t, word, p)
}

func findWords(t *Tree, lanes []Lane) { findManyGo(t, lanes) }

func getPair(t *Tree, word int64) (value uint64, found, valid bool) { return getPairGo(t, word) }

func putPair(t *Tree, word int64, value uint64) bool { return putPairGo(t, word, value) }

func deletePair(t *Tree, word int64) (existed, done bool) { return deletePairGo(t, word) }

func findBytes(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return findBytesGo(t, key, p)
}

func popPair(t *Tree, last bool) (word int64, value uint64, done bool) { return popPairGo(t, last) }

// No kernel writes a slotted leaf in one call, so the short cuts do.

func (*Tree) suitsKernels([]byte) bool { return false }

func putCell(*Tree, []byte, []byte, *path) (leaf *page.Node, version page.Version, index int, found, done bool) {
	return nil, 0, 0, false, false
}

func deleteCell(*Tree, []byte, *path) (leaf *page.Node, version page.Version, index int, found, done bool) {
	return nil, 0, 0, false, false
}
