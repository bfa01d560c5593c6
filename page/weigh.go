package page

import "slices"

// This is how much space the ranges of a draft take.

// firstKey is the first entry of a range whose key is written.
func (d *Draft) firstKey(from int) int { return from + min(d.level, 1) }

// prefix returns what the written keys of a slotted range share.
func (d *Draft) prefix(from, to int) []byte {
	if from = d.firstKey(from); from >= to {
		return nil
	}
	return d.key(from)[:min(d.sharedLen(from, to-1), maxPrefix)]
}

// size returns the space that an item takes under a prefix of that length.
func (it *item) size(prefixLen int) int {
	tail := int(it.keyLen) - prefixLen - SummaryBytes
	if tail &^= tail >> 31; it.keyRef.Head != 0 {
		tail = refSize
	}
	return EntryOverhead + tail + int(it.valueLen)
}

// weigh sums the slotted entries' sizes once for all the ranges that will be tried.
func (d *Draft) weigh() {
	if len(d.weights) > 0 {
		return
	}
	items := d.items
	shared, weights, sum := len(d.prefix(0, len(items))), slices.Grow(d.weights, len(items)+1)[:len(items)+1], 0
	for i := range items {
		weights[i] = int32(sum)
		sum += items[i].size(shared)
	}
	weights[len(items)] = int32(sum)
	d.shared, d.weights = shared, weights
}

// overhead is what a slotted range takes besides the entries whose keys are written.
func (d *Draft) overhead(from, to, prefixLen int) (bytes, firstKey int) {
	firstKey = min(d.firstKey(from), to)
	return slottedOverhead + prefixLen + (firstKey-from)*(EntryOverhead+EdgeSize), firstKey
}

// used returns the bytes that a slotted node of the range takes, under its prefix.
func (d *Draft) used(from, to, prefixLen int) int {
	used, first := d.overhead(from, to, prefixLen)
	for i := first; i < to; i++ {
		used += d.items[i].size(prefixLen)
	}
	return used
}

// takesUnder reports whether a node of the range would take less than so many bytes.
func (d *Draft) takesUnder(from, to, bytes int) bool {
	if d.layout.Kind == Fixed {
		return d.layout.fixedUsed(to-from) < bytes
	}
	d.weigh()
	prefixLen := len(d.prefix(from, to))
	most, first := d.overhead(from, to, prefixLen)
	most += int(d.weights[to] - d.weights[first]) // a longer prefix only shortens entries
	return most < bytes || prefixLen > d.shared && d.used(from, to, prefixLen) < bytes
}

// Fits reports whether the range fits one node.
func (d *Draft) Fits(from, to int) bool {
	return to-from <= d.layout.capacity() && d.takesUnder(from, to, Size+1)
}

// Sparse reports whether the whole draft should be merged with a neighbour.
func (d *Draft) Sparse() bool {
	return choiceless(uint8(d.level), d.Len()) || d.takesUnder(0, d.Len(), SparseBelow)
}
