//go:build !purego && !yields

package tree

import (
	"unsafe"

	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// findWord goes from the root to a leaf in one call. Without SIMD it jumps to
// findWordGo.
//
//go:noescape
func findWord(t *Tree, word int64, p *path) (leaf *page.Node, version page.Version, index int, found bool)

// findWords takes every lane to its leaf in one call, or jumps to findManyGo.
//
//go:noescape
func findWords(t *Tree, lanes []Lane)

// These do a whole operation in one call, or jump to their twins.

//go:noescape
func getPair(t *Tree, word int64) (value uint64, found, valid bool)

//go:noescape
func putPair(t *Tree, word int64, value uint64) (done bool)

//go:noescape
func deletePair(t *Tree, word int64) (existed, done bool)

//go:noescape
func popPair(t *Tree, last bool) (word int64, value uint64, done bool)

// findBytesSIMD is findWord in the slotted layout, but gives up, with version 0,
// at a tie with a spilled key. It reads up to overread bytes past the key.
//
//go:noescape
func findBytesSIMD(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool)

// These are findBytesSIMD for a counted tree, and make the write too if it fits its
// leaf. putCell follows a hint, and gives up if it is then not done.

//go:noescape
func putCell(t *Tree, key, value []byte, p *path) (leaf *page.Node, version page.Version, index int, found, done bool)

//go:noescape
func deleteCell(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found, done bool)

// The kernels index steps by this size.
var _ [24]byte = [unsafe.Sizeof(step{})]byte{}

const (
	overread     = 64
	smallestPage = 4096
)

// suitsKernels reports whether there are kernels, and they may read past key.
func (t *Tree) suitsKernels(key []byte) bool {
	lastByte := uintptr(unsafe.Pointer(unsafe.SliceData(key))) + uintptr(len(key)) - 1
	return t.kernels != simd.Go && len(key) > 0 && lastByte%smallestPage < smallestPage-overread
}

func findBytes(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	if t.suitsKernels(key) {
		if leaf, version, index, found = findBytesSIMD(t, key, p); version != 0 {
			return leaf, version, index, found
		}
	} else if t.kernels != simd.Go && len(key) <= page.MaxInlineKey {
		if leaf, version, index, found = findCopy(t, key, p); version != 0 {
			return leaf, version, index, found
		}
	}
	return findBytesGo(t, key, p)
}

// findCopy is for the one key in 64 that ends too near the end of its page.
//
//go:noinline
func findCopy(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	var padded [page.MaxInlineKey + overread]byte
	return findBytesSIMD(t, append(padded[:0], key...), p)
}

// A kernel jumps to its twin with the arguments in place, so they must agree.
var (
	_ = []func(*Tree, int64, *path) (*page.Node, page.Version, int, bool){findWord, findWordGo}
	_ = []func(*Tree, []Lane){findWords, findManyGo}
	_ = []func(*Tree, int64) (uint64, bool, bool){getPair, getPairGo}
	_ = []func(*Tree, int64, uint64) bool{putPair, putPairGo}
	_ = []func(*Tree, int64) (bool, bool){deletePair, deletePairGo}
	_ = []func(*Tree, bool) (int64, uint64, bool){popPair, popPairGo}
)
