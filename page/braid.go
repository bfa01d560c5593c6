package page

import "github.com/offheap-go/bbtree/arena"

// Two leaves that nobody is writing are merged in place: their keys are compared
// where they lie, and only those that are picked are ever copied.

// A Selection says which keys a merge picks.
type Selection uint8

// The selections, which combine.
const (
	InBoth Selection = 1 << iota
	InFirstOnly
	InSecondOnly
)

// Alone reports whether the keys that only the strand of that number has are selected.
func (s Selection) Alone(number int) bool { return s&(InFirstOnly<<(number&1)) != 0 }

// picks returns 1 if the lesser of two keys is selected. One of below and above is
// 1 if the first strand's key is that, against the second's.
func (s Selection) picks(below, above int) int { return int(s) >> ((below + 2*above) & 3) & 1 }

// A Pick names an entry of a strand: twice its index, plus the strand's number.
type Pick uint8

// A Strand is what a merge has left of a leaf.
type Strand struct {
	Table   *arena.Table
	Leaf    *Node
	At, End int

	prefix  []byte      // of a slotted leaf
	offsets *[64]uint16 // likewise
	words   [128]int64  // a fixed leaf's keys, in order
}

// Enter starts on a leaf at one of its entries.
func (s *Strand) Enter(leaf *Node, at int) {
	if s.Leaf, s.At, s.End = leaf, at, leaf.Count(); leaf.Kind == Fixed {
		keys, mask := leaf.keys(), leaf.placeMask()
		for i, summary := range leaf.fixed().summaries[:s.End] {
			s.words[i] = keys[summary&mask]
		}
	} else {
		s.prefix, s.offsets = leaf.Prefix(), leaf.offsets(s.End)
	}
}

// Leave forgets the strand's arena and every address in it.
func (s *Strand) Leave() { s.Table, s.Leaf, s.prefix, s.offsets = nil, nil, nil, nil }

// A Braid is the two strands of a merge, and the entries last picked from them.
type Braid struct {
	Strands [2]Strand
	Picked  int
	Picks   [256]Pick

	spilled [2][]byte
}

// Take picks up to most of a strand's next entries.
func (b *Braid) Take(number, most int) {
	s := &b.Strands[number]
	b.Picked = min(most, s.End-s.At)
	for k := range b.Picked {
		b.Picks[uint8(k)] = Pick(2*(s.At+k) + number)
	}
	s.At += b.Picked
}
