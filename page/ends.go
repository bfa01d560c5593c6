package page

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
)

// These serve keys that arrive in order, and fill one leaf after another.

// EndsBelow reports whether a slotted leaf has keys, and key is above them all.
func (n *Node) EndsBelow(table *arena.Table, key []byte) bool {
	last, prefix := n.Count()-1, n.Prefix()
	if last < 0 {
		return false
	}
	summary := n.summaries[last&63]
	if !bytes.HasPrefix(key, prefix) {
		return bytes.Compare(key, prefix) > 0
	}
	if uint8(summary) == SpilledKey {
		return n.KeyRef(last).Compare(table, key) < 0
	}
	suffix := key[len(prefix):]
	if head := headAt(key, len(prefix)); head != summary&^0xff {
		return head > summary
	}
	if len(suffix) > SummaryBytes && uint8(summary) > SummaryBytes {
		return bytes.Compare(suffix[SummaryBytes:], n.tail(last)) > 0
	}
	return len(suffix) > int(uint8(summary))
}

// EndsBelowWord is EndsBelow in the fixed layout.
func (n *Node) EndsBelowWord(word int64) bool { return n.count > 0 && n.Word(int(n.count)-1) < word }

// Finished reports whether a leaf has no room for e, and would have none if it
// were written afresh.
func (n *Node) Finished(e *Entry) bool {
	if n.Kind == Fixed {
		return !n.HasRoom()
	}
	count := n.Count()
	first, last := n.summaries[0], n.summaries[(count-1)&63]
	prefixCanGrow := (first^last)>>56 == 0 && uint8(first) > 0 && n.prefixLen < maxPrefix
	return !prefixCanGrow && (count == Lanes || n.Used()+EntryOverhead+e.cellLen(int(n.prefixLen)) > Size)
}

// Parting returns the shortest separator between a leaf and a key that lies after
// it, or before. It is nil if that takes a chain to tell.
func (n *Node) Parting(key []byte, after bool, space []byte) []byte {
	nearest := n.EndIndex(after)
	if n.KeyRef(nearest).Head != 0 {
		return nil
	}
	low, high := n.Key(nil, nearest, space), key
	if !after {
		low, high = high, low
	}
	if n.Kind == Fixed {
		return high
	}
	return high[:SharedLen(low, high)+1]
}

// FormatBeside makes n an empty leaf for key, which lies after a full leaf or before
// it. It expects the keys that follow to be as close together as that leaf's.
func (n *Node) FormatBeside(full *Node, key []byte, after bool) {
	full.Layout().Format(n, 0)
	if n.Kind == Slotted {
		n.prefixLen = uint8(SharedLen(full.Prefix(), key))
		n.offsets(0)[0] += uint16(copy(n.Prefix(), key))
		return
	}
	word, span := entry.Word(key), uint64(full.Word(full.Count()-1)-full.Word(0))
	if span += min(span/4, ^span); after {
		n.fitScale(word, word+int64(min(span, uint64(math.MaxInt64-word))))
	} else {
		n.fitScale(word-int64(min(span, uint64(word-math.MinInt64))), word)
	}
}

// Refit spreads a full leaf's summaries over its keys, if FormatBeside guessed badly.
func (n *Node) Refit() {
	if n.Kind != Fixed {
		return
	}
	first, last, mask := n.fixed().summaries[0], n.fixed().summaries[n.count-1], n.placeMask()
	if spread := last-first > math.MaxUint16/2 || n.fixed().scale == math.MaxUint64; !spread || first <= mask || last >= ^mask {
		n.rescale()
	}
}

// rescale spreads a fixed leaf's summaries over its keys. It needs only their places.
func (n *Node) rescale() {
	keys, summaries, mask := n.keys(), n.fixed().summaries[:n.count], n.placeMask()
	n.fitScale(n.Word(0), n.Word(len(summaries)-1))
	base, scale, unit := n.fixed().base, n.fixed().scale, mask+1
	for i, summary := range summaries {
		place := summary & mask
		scaled, _ := bits.Mul64(uint64(keys[place]-base), scale)
		summaries[i] = uint16(scaled)*unit | place
	}
}
