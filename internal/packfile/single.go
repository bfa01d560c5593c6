package packfile

import "github.com/offheap-go/bbtree/internal/entry"

// These read one entry of a file that HasNumbers, without a Walker. The key comes
// back as entry.Word has it, and value must be zeros of the values' width.

// NumbersAt reads the index-th entry, which must exist.
func (f *File) NumbersAt(index int, value []byte) (key int64) {
	return f.readNumbers(index, below, value)
}

// FirstNumbers reads the entry that a walk would start with, if there is one.
func (f *File) FirstNumbers(lo, hi entry.Gap, backward bool, value []byte) (key int64, ok bool) {
	from, beside := f.locate(lo)
	to, besideHi := f.locate(hi)
	if from >= to {
		return 0, false
	}
	if backward {
		from, beside = to-1, besideHi
	}
	return f.readNumbers(from, beside, value), true
}

// readNumbers descends to the entry, unless a search has ended in its leaf.
func (f *File) readNumbers(index int, near hit, value []byte) (key int64) {
	leaf := wordBlock{near.block}
	if near.index>>slotBits != index>>slotBits {
		f.mustTrust(0, index>>slotBits)
		leaf.block = f.root
		for level := f.height - 1; level > 0; level-- {
			branch := hit{block: leaf.block, payload: leaf.plus(leaf.keysEnd()), index: index >> (level * slotBits)}
			leaf.block = f.child(branch, level)
		}
	}
	slot := index % fanOut
	f.putNumbers(value, leaf.block, column{leaf.plus(leaf.keysEnd())}, slot)
	word := leaf.word(slot) << (uint(64-8*f.types.KeyWidth) & 63)
	f.mustBeOpen()
	return int64(word ^ 1<<63)
}
