package page

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// Interleave merges the strands, neither of which is used up, until one is or has
// given most entries. Of two with one key, it picks the second strand's.
func (b *Braid) Interleave(selection Selection, most int) {
	if b.Strands[0].Leaf.Kind == Fixed {
		b.interleaveWords(selection, most)
		return
	}
	wide, short, long := 0, b.Strands[0].prefix, b.Strands[1].prefix
	if len(long) < len(short) {
		wide, short, long = 1, long, short
	}
	shared := mismatch(unsafe.Pointer(unsafe.SliceData(short)), unsafe.Pointer(unsafe.SliceData(long)), len(short))
	if shared == len(short) {
		b.interleaveCells(selection, most, wide, long[shared:])
	} else if lower := wide ^ oneIf(short[shared] > long[shared]); selection.Alone(lower) {
		b.Take(lower, most)
	} else {
		b.Picked, b.Strands[lower].At = 0, b.Strands[lower].End
	}
}

// interleaveWords has no branch on the order of two keys, which in trees that are
// well mixed would be mispredicted half the time.
func (b *Braid) interleaveWords(selection Selection, most int) {
	first, second := &b.Strands[0], &b.Strands[1]
	i, j, n := first.At, second.At, 0
	iEnd, jEnd := min(first.End, i+most), min(second.End, j+most)
	// But like trees go in step, faster than the loop below can tell.
	for both := selection.picks(0, 0); i < iEnd && j < jEnd && first.words[i&127] == second.words[j&127]; i, j = i+1, j+1 {
		b.Picks[uint8(n)] = Pick(2*j + 1)
		n += both
	}
	for ours, theirs := first.words[i&127], second.words[j&127]; i < iEnd && j < jEnd; {
		// Loaded a step ahead, so that the next compare does not wait for them.
		ourNext, theirNext := first.words[(i+1)&127], second.words[(j+1)&127]
		below, above := oneIf(ours < theirs), oneIf(ours > theirs)
		b.Picks[uint8(n)] = Pick(2*j + 1 + below*(2*(i-j)-1))
		n += selection.picks(below, above)
		i, ours = i+1-above, ourNext^(ourNext^ours)&int64(-above)
		j, theirs = j+1-below, theirNext^(theirNext^theirs)&int64(-below)
	}
	first.At, second.At, b.Picked = i, j, n
}

// interleaveCells merges slotted strands. The prefix of the wide one, followed by
// extra, is that of the other. Keys are compared by their next 14 bytes after that.
func (b *Braid) interleaveCells(selection Selection, most, wide int, extra []byte) {
	ours, theirs := &b.Strands[wide], &b.Strands[1-wide]
	x, y, i, j, n := ours.Leaf, theirs.Leaf, ours.At, theirs.At, 0
	iEnd, jEnd := min(ours.End, i+most), min(theirs.End, j+most)
	xCells, yCells := ours.offsets, theirs.offsets
	if wide == 1 {
		selection = selection&InBoth | selection&InFirstOnly<<1 | selection&InSecondOnly>>1
	}
	skip := len(extra)
	skipInTail := int(tailLens[uint8(skip)])
	extraMask := leading[uint8(skip)]
	extraHead := y.wordAt(int(yCells[0]&OffsetMask)-skip) & extraMask // the prefix ends where the cells start
	for i < iEnd && j < jEnd {
		xHigh, yHigh := uint64(x.summaries[i&63]^least), uint64(y.summaries[j&63]^least)
		xAt, yAt := int(xCells[i&63]&OffsetMask), int(yCells[j&63]&OffsetMask)
		xLen, yLen := int(uint8(xHigh))-skip, int(uint8(yHigh))
		var below, above int
		switch {
		case uint8(xHigh) == SpilledKey || yLen == SpilledKey:
			below, above = b.compareWhole(wide, i, j)
		case xHigh&extraMask != extraHead: // here and next, x's key lacks y's prefix
			below = oneIf(xHigh < extraHead)
			above = 1 - below
		case xLen < 0 || skipInTail > 0 && !bytes.Equal(x.span(xAt, xAt+skipInTail), extra[SummaryBytes:]):
			below = oneIf(xLen+skip <= SummaryBytes || bytes.Compare(x.tail(i), extra[SummaryBytes:]) < 0)
			above = 1 - below
		default:
			if skip > 0 { // x's summary, as it would be under y's prefix
				xHigh = x.headPast(xHigh, xAt, skip) & leading[uint8(xLen)]
			}
			xLow, yLow := x.lowWord(xAt+skip, xLen), y.lowWord(yAt, yLen)
			low, borrow := bits.Sub64(xLow, yLow, 0)
			high, borrow := bits.Sub64(xHigh&^0xff, yHigh&^0xff, borrow)
			below, above = int(borrow), oneIf(low|high != 0)-int(borrow)
			if low|high|uint64(uint8(xLow)^tied) == 0 {
				xAt, yAt, xLen, yLen = xAt+skip+SummaryBytes, yAt+SummaryBytes, xLen-2*SummaryBytes, yLen-2*SummaryBytes
				// Most keys that tie so far are equal, and the next step need not wait to know.
				if below, above = 0, 0; xLen != yLen || mismatch(x.address(xAt), y.address(yAt), xLen) < xLen {
					below = oneIf(bytes.Compare(x.span(xAt, xAt+xLen), y.span(yAt, yAt+yLen)) < 0)
					above = 1 - below
				}
			}
		}
		isOurs := below | wide&^above
		b.Picks[uint8(n)] = Pick(2*j + 1 - wide + isOurs*(2*(i-j+wide)-1))
		n += selection.picks(below, above)
		i, j = i+1-above, j+1-below
	}
	ours.At, theirs.At, b.Picked = i, j, n
}

// These are looked up by the length of a suffix. The compiler would make branches of
// min and max here, since loads depend on them, and those are mispredicted.
var (
	leading  [256]uint64 // masks the bytes that its summary holds
	tailLens [256]uint8
	lowWords [256]struct{ mask, length uint64 }
)

func init() {
	for length := range 256 {
		leading[length] = ^(math.MaxUint64 >> (8 * min(length, SummaryBytes)))
		tailLens[length] = uint8(max(length-SummaryBytes, 0))
		lowWords[length].mask, lowWords[length].length = leading[tailLens[length]], uint64(min(length, tied))
	}
}

// tied ends the low word of a suffix that goes on past it.
const tied = 2*SummaryBytes + 1

// lowWord continues the summary of a suffix of that length, whose tail is at an offset.
func (n *Node) lowWord(at, length int) uint64 {
	return n.wordAt(at)&lowWords[uint8(length)].mask | lowWords[uint8(length)].length
}

// headPast returns the eight bytes after the first skip of a suffix, from its summary in
// unsigned order and the offset of its tail. Past the suffix's end they are anything.
func (n *Node) headPast(summary uint64, at, skip int) uint64 {
	inTail := int(tailLens[uint8(skip)])
	return summary&^0xff<<uint(8*skip) | n.wordAt(at+inTail)>>(8*(SummaryBytes+inTail-skip)&63)
}

func (n *Node) wordAt(offset int) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(n.address(offset))[:])
}

// compareWhole orders key i of the strand of that number against key j of the other.
func (b *Braid) compareWhole(number, i, j int) (below, above int) {
	x, y := &b.Strands[number], &b.Strands[1-number]
	b.spilled[0], b.spilled[1] = x.Leaf.Key(x.Table, i, b.spilled[0][:0]), y.Leaf.Key(y.Table, j, b.spilled[1][:0])
	order := bytes.Compare(b.spilled[0], b.spilled[1])
	return oneIf(order < 0), oneIf(order > 0)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
