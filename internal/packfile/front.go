package packfile

import (
	"math/bits"

	"github.com/offheap-go/bbtree/internal/entry"
)

// A frontBlock holds each key as a change to the one before it: how many bytes
// they share, the next byte, and the rest. The first key is not here at all,
// since the parent has it.
//
// A slot's head is its code, (top - shared) << 8 | next byte, and its tail is
// where its rest ends. Among keys coded against the same smaller key, codes
// order as the keys do, so a search skips keys by their codes alone.
type frontBlock struct{ block }

// The rest of a front-coded block's header.
const (
	topOffset       = 4 // two bytes: no slot shares more than this
	prefixOffset    = 6 // two bytes: 0, or 1 more than the length of the summaries' prefix
	frontHeaderSize = 8
)

func (b frontBlock) top() int      { return int(uint16(b.wordAt(topOffset))) }
func (b frontBlock) codes() spot   { return b.plus(frontHeaderSize) }
func (b frontBlock) restsAt() int  { return frontHeaderSize + b.keyColumnsSize() }
func (b frontBlock) restsEnd() int { return b.restsAt() + b.restEnd(b.slots()-1) }

func (b frontBlock) keysEnd() int {
	if b.prefix() >= 0 {
		return b.restsEnd() + summariesSize
	}
	return b.restsEnd()
}

func (b frontBlock) code(slot int) int   { return int(b.codes().narrow(slot, b.headWidth())) }
func (b frontBlock) shared(slot int) int { return b.top() - b.code(slot)>>8 }

func (b frontBlock) restEnds() spot       { return b.plus(frontHeaderSize + b.slots()*b.headWidth()) }
func (b frontBlock) restEnd(slot int) int { return int(b.restEnds().narrow(slot, b.tailWidth())) }

func (b frontBlock) rest(slot int) []byte {
	start := b.restEnd(slot - 1)
	return b.plus(b.restsAt() + start).padded(max(b.restEnd(slot)-start, 0))
}

// floor returns the last slot whose key is at most key, and how many bytes the
// two share. The first key must be at most key, and share matched bytes with
// it. Keys are equal when they share the whole of key.
func (b frontBlock) floor(key []byte, matched int) (slot, shared int) {
	slot, matched, done := b.skipAhead(key, matched)
	for !done && matched < len(key) && matched <= b.top() {
		code := (b.top()-matched)<<8 | int(key[matched])
		next := firstAtLeast(b.codes(), b.headWidth(), slot+1, b.slots(), uint64(code))
		if next >= b.slots() || b.code(next) != code {
			return max(next-1, 0), matched
		}
		same, atMost := compareFront(b.rest(next), key[matched+1:])
		if !atMost {
			return next - 1, matched
		}
		slot, matched = next, matched+1+same
	}
	return slot, matched
}

// advance turns key, which need only be right in the bytes that the slot
// shares, into the slot's key.
func (b frontBlock) advance(key []byte, slot int) []byte {
	shared := min(uint(b.shared(slot)), uint(len(key)))
	return entry.AppendBlock(append(key[:shared], byte(b.code(slot))), b.rest(slot))
}

// sources returns a bit for each slot that has some of the first missing bytes of
// a slot's key, and how many are missing after those. It stops once that is at
// most known.
func (b frontBlock) sources(slot, missing, known int) (slots uint64, stillMissing int) {
	// A greater code shares less.
	codes, width, top := b.codes(), b.headWidth(), b.top()
	mask, least, enough := lowBytes[width&15], (top-missing+1)<<8, (top-known)<<8
	for ; slot > 0 && least <= enough; slot-- {
		if code := int(codes.wordAt(slot*width) & mask); code >= least {
			slots, least = slots|1<<(slot&(fanOut-1)), (code|0xff)+1
		}
	}
	return slots, max(top+1-least>>8, 0)
}

// keyAt builds a slot's key in space, from the block's first.
func (b frontBlock) keyAt(space, first []byte, slot int) []byte {
	slots, _ := b.sources(slot, entry.MaxKey+1, 0)
	return b.advanceThrough(append(space[:0], first...), slots)
}

func (b frontBlock) advanceThrough(key []byte, slots uint64) []byte {
	for ; slots != 0; slots &= slots - 1 {
		key = b.advance(key, bits.TrailingZeros64(slots))
	}
	return key
}

// verify checks the keys of a block with size bytes before its checksum. It is
// given the first key, and turns that into the last.
func (b frontBlock) verify(size int, key []byte, keyWidth int) ([]byte, error) {
	if size < frontHeaderSize || b.headWidth() < 2 || b.headWidth() > 3 || b.tailWidth() > 3 ||
		b.restsAt() > size || b.keysEnd() > size || b.restEnd(0) != 0 {
		return key, errKeyColumns
	}
	summarised := b.prefix() >= 0
	if summarised && (!b.summarises(0, key) || !b.hasSummaryPadding()) {
		return key, errSummaries
	}
	restsSize := b.restEnd(b.slots() - 1)
	for slot := 1; slot < b.slots(); slot++ {
		shared, start, end := b.shared(slot), b.restEnd(slot-1), b.restEnd(slot)
		length := shared + 1 + end - start
		if end < start || end > restsSize || length > entry.MaxKey || !fitsWidth(length, keyWidth) {
			return key, errKeyColumns
		}
		if shared < 0 || shared > len(key) || shared < len(key) && byte(b.code(slot)) <= key[shared] {
			return key, errKeyOrder
		}
		if key = b.advance(key, slot); summarised && (shared < b.prefix() || !b.summarises(slot, key)) {
			return key, errSummaries
		}
	}
	return key, nil
}

// appendFrontKeys starts a block with these keys.
func appendFrontKeys(dst []byte, keys *keyList) []byte {
	var shared, restEnds [fanOut]int
	n := keys.len()
	// With this top, short queries never fall outside the range of the codes.
	top, least := 255, entry.MaxKey
	for i := 1; i < n; i++ {
		shared[i], _ = compareFront(keys.at(i-1), keys.at(i))
		restEnds[i] = restEnds[i-1] + len(keys.at(i)) - shared[i] - 1
		top, least = max(top, shared[i]), min(least, shared[i])
	}
	codeWidth, endWidth := 2, widthOf(uint64(restEnds[n-1]))
	if top-least > 255 {
		codeWidth = 3
	}

	dst = append(dst, byte(n), byte(codeWidth), byte(endWidth), 0)
	dst = le.AppendUint16(dst, uint16(top))
	dst = le.AppendUint16(dst, 0)
	dst = appendNarrow(dst, 0, codeWidth)
	for i := 1; i < n; i++ {
		dst = appendNarrow(dst, uint64(top-shared[i])<<8|uint64(keys.at(i)[shared[i]]), codeWidth)
	}
	for _, end := range restEnds[:n] {
		dst = appendNarrow(dst, uint64(end), endWidth)
	}
	for i := 1; i < n; i++ {
		dst = append(dst, keys.at(i)[shared[i]+1:]...)
	}
	return dst
}

// compareFront returns how many leading bytes a and b share, and whether a is
// at most b.
func compareFront(a, b []byte) (same int, atMost bool) {
	n := min(len(a), len(b))
	for ; same+8 <= n; same += 8 {
		if x := le.Uint64(a[same:]) ^ le.Uint64(b[same:]); x != 0 {
			same += bits.TrailingZeros64(x) / 8
			return same, a[same] < b[same]
		}
	}
	for ; same < n; same++ {
		if a[same] != b[same] {
			return same, a[same] < b[same]
		}
	}
	return n, len(a) <= len(b)
}
