package page

import "math"

// A Bias says where more entries are expected, so that a split leaves the room
// there.
type Bias uint8

// The biases.
const (
	Even  Bias = iota
	Front      // keys are arriving in descending order
	Back       // keys are arriving in ascending order
	Late       // they are, but some a little late
)

// Cuts divides the draft into ranges that each fit a node, and appends where
// each ends. An empty draft has none.
func (d *Draft) Cuts(ends []int, bias Bias) []int {
	n := d.Len()
	if n == 0 {
		return ends
	}
	if d.Fits(0, n) {
		return append(ends, n)
	}
	fewest := d.firstKey(1) // a branch needs two children
	best := fewest
	switch bias {
	case Even:
		best = d.middle()
	case Back:
		best = n - fewest
	case Late:
		best = n - max(n/8, fewest)
	}
	// A key that shortens the prefix swells its whole side, so the best cut
	// may not fit where one nearer that key does.
	for distance := range n {
		for _, cut := range [...]int{best - distance, best + distance} {
			if fewest <= cut && cut <= n-fewest && d.Fits(0, cut) && d.Fits(cut, n) {
				return append(ends, cut, n)
			}
		}
	}
	for from := 0; from < n; from = ends[len(ends)-1] {
		ends = append(ends, d.Longest(from))
	}
	return ends
}

// Longest returns the end of the longest range from that entry that fits a node.
func (d *Draft) Longest(from int) int {
	to := min(d.Len(), from+d.layout.capacity())
	for !d.Fits(from, to) {
		to--
	}
	return to
}

// middle returns the cut that leaves as many bytes on each side.
func (d *Draft) middle() int {
	n := d.Len()
	if d.layout.Kind == Fixed {
		return n / 2
	}
	d.weigh()
	cut, half := 0, d.weights[n]/2
	for _, before := range d.weights[:n] {
		cut += int(uint32(before-half) >> 31)
	}
	return shortestNear(cut, d.firstKey(1), n, func(cut int) int {
		if d.level > 0 {
			return int(d.items[cut].keyLen)
		}
		return d.sharedLen(cut-1, cut)
	})
}

// shortestNear returns the cut near one given, from first on among count entries, whose
// separator is shortest. That widens branches, and leaves each side a longer prefix to strip.
func shortestNear(middle, first, count int, length func(cut int) int) int {
	// A cut's rank is its separator's length, then its distance, then the cut itself.
	const field = 11 // bits
	best, reach := math.MaxInt, count/10
	for cut := max(middle-reach, first); cut <= min(middle+reach, count-1); cut++ {
		best = min(best, (length(cut)<<field|max(cut-middle, middle-cut))<<field|cut)
	}
	if best == math.MaxInt {
		return middle
	}
	return best % (1 << field)
}

// FirstCut returns 0 if a draft of leaves fits one node, and else how many of its
// first entries do. It is Longest, for a draft that is asked whenever it has grown.
func (d *Draft) FirstCut() (count int) {
	count = min(d.Len(), d.layout.capacity())
	if d.layout.Kind == Slotted && slottedOverhead+EntryOverhead*count+len(d.bytes) > Size {
		most, prefixLen := count, len(d.prefix(0, count))
		for used := d.used(0, count, prefixLen); used > Size; count-- {
			used -= d.items[count-1].size(prefixLen)
		}
		// Without the entries that went, the prefix may be longer.
		for ; count+1 < most; count++ {
			if longer := len(d.prefix(0, count+1)); longer == prefixLen || d.used(0, count+1, longer) > Size {
				break
			}
		}
		for d.used(0, count, len(d.prefix(0, count))) > Size { // but it takes space too
			count--
		}
	}
	return count % max(d.Len(), 1)
}
