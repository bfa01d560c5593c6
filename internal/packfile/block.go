package packfile

// A block is a header, two columns that hold its keys, and a payload: a column
// of children in a branch, the columns of the values in a leaf.
type block struct{ spot }

// The header's bytes, exported for the generator of the assembly. What follows
// them depends on the kind of key.
const (
	SlotsOffset     = 0
	HeadWidthOffset = 1 // the first key column, the one that is searched
	TailWidthOffset = 2 // the second
	PayloadOffset   = 3 // in a branch the children's width, in a leaf the number of columns

	minBlockSize = FrontHeaderSize + checksumSize
)

func (b block) slots() int      { return b.byteAt(SlotsOffset) }
func (b block) headWidth() int  { return b.byteAt(HeadWidthOffset) }
func (b block) tailWidth() int  { return b.byteAt(TailWidthOffset) }
func (b block) childWidth() int { return b.byteAt(PayloadOffset) }
func (b block) columns() int    { return b.byteAt(PayloadOffset) }

// keyColumnsSize returns the bytes that the two key columns take.
func (b block) keyColumnsSize() int { return b.slots() * (b.headWidth() + b.tailWidth()) }

// keysEnd returns the offset of the payload in b.
func (f *File) keysEnd(b block) int {
	if f.wordKeys {
		return wordBlock{b}.keysEnd()
	}
	return frontBlock{b}.keysEnd()
}

// childPair returns the position and size of the child in a slot of b.
func (f *File) childPair(b block, slot int) pair {
	return b.plus(f.keysEnd(b)).pair(slot, b.childWidth())
}

func (f *File) firstColumn(leaf block) column { return column{leaf.plus(f.keysEnd(leaf))} }

// keyAt builds in space the key in a slot of b, whose first key is first.
func (f *File) keyAt(space []byte, b block, first []byte, slot int) []byte {
	if f.wordKeys {
		return appendWord(space[:0], wordBlock{b}.word(slot), f.types.KeyWidth)
	}
	return frontBlock{b}.rebuild(space, 0, first, slot)
}
