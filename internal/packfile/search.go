package packfile

import (
	"math"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/simd"
)

// A hit is the slot with the greatest key that is at most the one looked for.
type hit struct {
	block   block
	payload spot // the block's
	index   int  // of the slot, in its level; -1 if every key is greater

	// matched is how many bytes the two keys share. Words match whole or not at
	// all, and count as one byte.
	matched int
}

var below = hit{index: -1, matched: -1}

// Get appends the value of key to dst. It may overwrite dst's spare capacity.
func (f *File) Get(key, dst []byte) (value []byte, found bool) {
	if f.numberPerWord && len(key) == f.types.KeyWidth {
		number, found := f.GetNumber(toWord(key))
		if found {
			dst = appendNarrow(dst, number, f.numbersWidth)
		}
		return dst, found
	}
	return f.valueAt(f.find(key), key, dst)
}

// Contains reports whether key is present.
func (f *File) Contains(key []byte) bool {
	found := f.isEqual(f.find(key), key)
	f.mustBeOpen()
	return found
}

func (f *File) valueAt(h hit, key, dst []byte) (value []byte, found bool) {
	if found = f.isEqual(h, key); found {
		dst = f.appendValue(dst, h.block, column{h.payload}, h.index%fanOut)
	}
	f.mustBeOpen()
	return dst, found
}

func (f *File) isEqual(h hit, key []byte) bool {
	if f.wordKeys {
		return h.matched == 1 && len(key) == f.types.KeyWidth
	}
	return h.matched == len(key)
}

// HasNumbers reports whether keys are words, and values are made of numbers.
func (f *File) HasNumbers() bool { return f.wordKeys && f.numbersWidth != Variable }

// GetNumbers is Get for a file that HasNumbers. The key is read as a big-endian
// number, and value must be zeros of the values' width.
func (f *File) GetNumbers(key uint64, value []byte) (found bool) {
	if f.usesAssembly() && key >= f.firstWord {
		if leaf, columns, index, equal := descendWords(&f.descent, 0, key); equal {
			f.putNumbers(value, block{spot{leaf}}, column{spot{columns}}, index%fanOut)
			found = true
		}
	} else if h := f.findWord(key); h.matched == 1 {
		f.putNumbers(value, h.block, column{h.payload}, h.index%fanOut)
		found = true
	}
	f.mustBeOpen()
	return found
}

// HasOneNumber reports whether keys are words, and each value is one number.
func (f *File) HasOneNumber() bool { return f.numberPerWord }

// GetNumber is GetNumbers for a file that HasOneNumber: the low bytes of the
// result. The fewer instructions a lookup takes, the more of the next one's cache
// misses overlap its own.
func (f *File) GetNumber(key uint64) (value uint64, found bool) {
	if !f.usesAssembly() || key < f.firstWord {
		var space [8]byte
		found = f.GetNumbers(key, space[:f.numbersWidth])
		return le.Uint64(space[:]), found
	}
	value, found = descendToNumber(&f.descent, key)
	f.mustBeOpen()
	return value, found
}

// Rank returns the number of entries below the gap.
func (f *File) Rank(g entry.Gap) int {
	if g.Keyed() {
		rank, _ := f.locate(&g)
		return rank
	} else if entries := f.Len(); g.Side == entry.End {
		return entries
	}
	return 0
}

// locate is Rank for a gap with a key. It also returns the entry that it found.
func (f *File) locate(g *entry.Gap) (rank int, h hit) {
	h = f.find(g.Key)
	f.mustBeOpen()
	// A key too short for a word lies just before itself padded with zeros.
	if g.Side == entry.Before && f.isEqual(h, g.Key) || f.wordKeys && h.matched == 1 && len(g.Key) < f.types.KeyWidth {
		return h.index, h
	}
	return h.index + 1, h
}

func (f *File) find(key []byte) hit {
	if f.wordKeys {
		return f.findWord(f.wordOf(key))
	}
	matched, atMost := compareFront(f.firstKey, key)
	if f.entries == 0 || !atMost {
		return below
	}
	return f.searchFront(&f.descent, 0, key, matched)
}

// wordOf cuts or pads a key to the file's width.
func (f *File) wordOf(key []byte) uint64 {
	if len(key) == f.types.KeyWidth {
		return toWord(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return toWord(padded[:f.types.KeyWidth])
}

func (f *File) findWord(word uint64) hit {
	if f.entries == 0 || word < f.firstWord {
		return below
	}
	return f.searchWords(&f.descent, 0, word)
}

// searchWords makes a descent that starts at the index-th block of its level.
func (f *File) searchWords(d *descent, index int, word uint64) (h hit) {
	var equal bool
	if f.usesAssembly() {
		h.block.p, h.payload.p, h.index, equal = descendWords(d, index, word)
	} else {
		h = hit{block: d.root, index: index}
		for level := d.lowest + d.height - 1; ; level-- {
			f.mustTrust(level, h.index)
			b, slot := wordBlock{h.block}, 0
			slot, equal = b.floor(word)
			if h.payload, h.index = b.plus(b.keysEnd()), h.index<<slotBits|slot; level == d.lowest {
				break
			}
			h.block = f.child(h.block, h.payload, slot, level)
		}
	}
	if equal {
		h.matched = 1
	}
	return h
}

// searchFront is searchWords for a key that shares matched bytes with the first
// key of the block where the descent starts.
func (f *File) searchFront(d *descent, index int, key []byte, matched int) (h hit) {
	if f.usesAssembly() {
		if h.block.p, h.payload.p, h.index, h.matched = descendFront(d, index, key, matched); h.matched >= 0 {
			return h
		}
	}
	h = hit{block: d.root, index: index, matched: matched}
	for level := d.lowest + d.height - 1; ; level-- {
		f.mustTrust(level, h.index)
		b, slot := frontBlock{h.block}, 0
		slot, h.matched = b.floor(key, h.matched)
		if h.payload, h.index = b.plus(b.keysEnd()), h.index<<slotBits|slot; level == d.lowest {
			return h
		}
		h.block = f.child(h.block, h.payload, slot, level)
	}
}

// child follows a slot of a branch, and starts the child on its way into the cache.
func (f *File) child(branch block, children spot, slot, level int) block {
	p := children.pair(slot, branch.childWidth())
	child := block{branch.plus(-int(p.distance))}
	if level <= f.coldLevels {
		simd.Prefetch(child.p, int(min(p.length, maxPrefetch)+2*64-2)/64)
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
	for from < slots && heads.narrow(from, width) < x {
		from++
	}
	return from
}
