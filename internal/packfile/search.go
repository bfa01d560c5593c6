package packfile

import (
	"math"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/simd"
)

// A hit is the entry with the greatest key that is at most the one looked for.
type hit struct {
	leaf    block
	columns column // the leaf's first
	index   int    // in the file; -1 if every key is greater
	equal   bool
}

// Get appends the value of key to dst. It may overwrite dst's spare capacity.
func (f *File) Get(key, dst []byte) (value []byte, found bool) {
	var h hit
	if !f.wordKeys {
		h = f.findFront(key)
	} else if len(key) == f.types.KeyWidth {
		h = f.findWord(toWord(key))
	}
	if h.equal {
		dst = f.appendValue(dst, h.leaf, h.columns, h.index%fanOut)
	}
	f.mustBeOpen()
	return dst, h.equal
}

// Rank returns the number of entries below the gap.
func (f *File) Rank(g entry.Gap) int {
	if !g.Keyed() {
		if entries := f.Len(); g.Side == entry.End {
			return entries
		}
		return 0
	}
	var h hit
	before := g.Side == entry.Before
	if f.wordKeys {
		// A longer key lies just after its first bytes, and a shorter one just
		// before itself padded with zeros.
		var padded [8]byte
		width := f.types.KeyWidth
		copy(padded[:], g.Key)
		h = f.findWord(toWord(padded[:width]))
		before = len(g.Key) < width || before && len(g.Key) == width
	} else {
		h = f.findFront(g.Key)
	}
	f.mustBeOpen()
	if h.equal && before {
		return h.index
	}
	return h.index + 1
}

func (f *File) findWord(word uint64) hit {
	if f.entries == 0 || word < f.firstWord {
		return hit{index: -1}
	}
	if f.usesAssembly() {
		leaf, columns, index, equal := descendWords(&f.descent, word)
		return hit{block{spot{leaf}}, column{spot{columns}}, index, equal}
	}
	b, index := f.root, 0
	for level := f.height - 1; ; level-- {
		f.mustTrust(level, index)
		slot, equal := wordBlock{b}.floor(word)
		index = index<<slotBits | slot
		if level == 0 {
			return hit{b, f.firstColumn(b), index, equal}
		}
		b = f.descend(b, level, slot)
	}
}

func (f *File) findFront(key []byte) hit {
	matched, atMost := compareFront(f.firstKey, key)
	if f.entries == 0 || !atMost {
		return hit{index: -1}
	}
	if f.usesAssembly() {
		if leaf, columns, index, shared := descendFront(&f.descent, key, matched); shared >= 0 {
			return hit{block{spot{leaf}}, column{spot{columns}}, index, shared == len(key)}
		}
	}
	b, index := f.root, 0
	for level := f.height - 1; ; level-- {
		f.mustTrust(level, index)
		var slot int
		slot, matched = frontBlock{b}.floor(key, matched)
		index = index<<slotBits | slot
		if level == 0 {
			return hit{b, f.firstColumn(b), index, matched == len(key)}
		}
		b = f.descend(b, level, slot)
	}
}

// descend returns the child in a slot of a branch, on its way into the cache.
func (f *File) descend(b block, level, slot int) block {
	p := f.childPair(b, slot)
	child := block{b.plus(-int(p.distance))}
	if level <= f.coldLevels {
		simd.Prefetch(child.p, int(min(p.length, MaxPrefetch))/64+1)
	}
	return child
}

// firstAtLeast returns the first slot in [from, slots) whose head is at least
// x, or else slots. Heads of width 0 are their slots' numbers.
func firstAtLeast(heads spot, width, from, slots int, x uint64) int {
	switch {
	case width == 0:
		return min(max(from, int(x)), slots)
	case width == 2 && x <= math.MaxUint16:
		return simd.FirstAtLeast(heads.vector(), from, slots, uint16(x))
	}
	for ; from < slots && heads.narrow(from, width) < x; from++ {
	}
	return from
}
