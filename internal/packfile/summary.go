package packfile

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/offheap-go/bbtree/simd"
)

// A front-coded branch may also have a summary of each key: the 7 bytes after
// the prefix that all its keys share, and how many of them there are. Where the
// codes take several dependent steps, one compare of the summaries usually finds
// the slot. They say nothing that the codes do not, and cost leaves nothing.
const (
	summaryBytes  = 7
	summariesSize = 8 * fanOut // unused slots hold the greatest number
)

// prefix returns the length of the prefix, or -1 if there are no summaries.
func (b frontBlock) prefix() int { return int(uint16(b.wordAt(prefixOffset))) - 1 }

func (b frontBlock) summaries() spot { return b.plus(b.restsEnd()) }

func summaryOf(afterPrefix []byte) int64 {
	var padded [8]byte
	padded[summaryBytes] = byte(copy(padded[:summaryBytes], afterPrefix))
	return int64(binary.BigEndian.Uint64(padded[:])) ^ math.MinInt64
}

// skipAhead returns a slot, and the bytes that it shares with key, from which
// floor can go on. It reports whether that slot is floor's answer already.
func (b frontBlock) skipAhead(key []byte, matched int) (slot, shared int, done bool) {
	prefix := b.prefix()
	// The Go twin of Rank is no faster than the codes, and needs alignment.
	if prefix < 0 || matched < prefix || simd.Level() == simd.Go {
		return 0, matched, false
	}
	wanted, summaries := summaryOf(key[prefix:]), b.summaries().int64s(b.slots())
	below := simd.Rank(summaries, wanted)
	if below == 0 {
		return 0, matched, false
	}
	nearest := summaries[below-1]
	shared = prefix + min(bits.LeadingZeros64(uint64(nearest^wanted))/8, int(nearest&summaryBytes))
	return below - 1, shared, below == len(summaries) || summaries[below] != wanted
}

// summarises reports whether a slot's summary is that of key.
func (b frontBlock) summarises(slot int, key []byte) bool {
	return b.prefix() <= len(key) && int64(b.summaries().wordAt(8*slot)) == summaryOf(key[b.prefix():])
}

func (b frontBlock) hasSummaryPadding() bool {
	for slot := b.slots(); slot < fanOut; slot++ {
		if b.summaries().wordAt(8*slot) != math.MaxInt64 {
			return false
		}
	}
	return true
}

// appendSummaries adds summaries to the keys of a branch, if they pay: the
// branch must have enough under it, and few of them may tie.
func appendSummaries(b []byte, keys *keyList, level int) []byte {
	n := keys.len()
	prefix, _ := compareFront(keys.at(0), keys.at(n-1))
	if n < 2 || level == 1 && n < fanOut/4 || prefix >= math.MaxUint16 {
		return b
	}
	var summaries [fanOut]int64
	for i := range summaries {
		if summaries[i] = math.MaxInt64; i < n {
			summaries[i] = summaryOf(keys.at(i)[prefix:])
		}
	}
	if sorted := summaries; len(slices.Compact(sorted[:n])) < n/2 {
		return b
	}
	le.PutUint16(b[prefixOffset:], uint16(prefix+1))
	for _, summary := range summaries {
		b = le.AppendUint64(b, uint64(summary))
	}
	return b
}
