package packfile

// A block is a header, two columns that hold its keys, and a payload: a column
// of children in a branch, the columns of the values in a leaf.
type block struct{ spot }

// The header's bytes. What follows them depends on the kind of key.
const (
	slotsOffset     = 0
	headWidthOffset = 1 // the first key column, the one that is searched
	tailWidthOffset = 2 // the second
	payloadOffset   = 3 // in a branch the children's width, in a leaf the number of columns

	minBlockSize = frontHeaderSize + checksumSize
)

func (b block) slots() int      { return b.byteAt(slotsOffset) }
func (b block) headWidth() int  { return b.byteAt(headWidthOffset) }
func (b block) tailWidth() int  { return b.byteAt(tailWidthOffset) }
func (b block) childWidth() int { return b.byteAt(payloadOffset) }
func (b block) columns() int    { return b.byteAt(payloadOffset) }

// keyColumnsSize returns the bytes that the two key columns take.
func (b block) keyColumnsSize() int { return b.slots() * (b.headWidth() + b.tailWidth()) }

// keysEnd returns the offset of the payload in b.
func (f *File) keysEnd(b block) int {
	if f.wordKeys {
		return wordBlock{b}.keysEnd()
	}
	return frontBlock{b}.keysEnd()
}

func (f *File) payload(b block) spot { return b.plus(f.keysEnd(b)) }

func (f *File) firstColumn(leaf block) column { return column{f.payload(leaf)} }

// keyAt builds in space the key in a slot of b, whose first key is first.
func (f *File) keyAt(space []byte, b block, first []byte, slot int) []byte {
	if f.wordKeys {
		return appendWord(space[:0], wordBlock{b}.word(slot), f.types.KeyWidth)
	}
	return frontBlock{b}.keyAt(space, first, slot)
}
