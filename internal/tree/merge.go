package tree

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A Selection says which keys of two trees a merge keeps.
type Selection uint8

// The selections.
const (
	inBoth Selection = 1 << iota
	inFirstOnly
	inSecondOnly

	Union               = inBoth | inFirstOnly | inSecondOnly
	Intersection        = inBoth
	Difference          = inFirstOnly
	SymmetricDifference = inFirstOnly | inSecondOnly
)

// A Merger walks two trees together, and copies out the entries that it selects,
// a batch at a time. Of two with one key, it takes the second tree's. The trees
// have one writer and one layout.
type Merger struct {
	entry.Batch

	first, second strand
	selection     Selection
	prober        *strand // if one tree is so small that its keys are looked up
	probed        *Tree
	lanes         [MaxLanes]Lane
}

// A strand is one tree's walk, and how far the merge has got in its batch.
type strand struct {
	Walker
	at     int
	wanted bool // the keys that it alone has are selected
	ended  bool
	guard  page.Guard
}

var mergers = sync.Pool{New: func() any { return new(Merger) }}

// NewMerger returns a merger to start, and in the end to release.
func NewMerger() *Merger { return mergers.Get().(*Merger) }

// Release lets go of the trees and of the merger.
func (m *Merger) Release() {
	for _, s := range [...]*strand{&m.first, &m.second} {
		s.Stop()
		s.guard = page.Guard{}
	}
	m.probed = nil
	mergers.Put(m)
}

const (
	// probeRatio is about how many keys can be merged in the time of one lookup.
	probeRatio = 12
	// wholeLeaf is more entries than any leaf has.
	wholeLeaf = page.Size / 8
)

// Start readies a merge of the keys above a gap. With keysOnly, every value is
// empty.
func (m *Merger) Start(first, second *Tree, selection Selection, from entry.Gap, keysOnly bool) {
	m.selection, m.prober = selection, nil
	m.first.start(first, from, selection&inFirstOnly != 0, keysOnly)
	m.second.start(second, from, selection&inSecondOnly != 0, keysOnly)
	switch {
	case !keysOnly:
	case !m.second.wanted && first.length < second.length/probeRatio:
		m.prober, m.probed = &m.first, second
	case selection == Intersection && second.length < first.length/probeRatio:
		m.prober, m.probed = &m.second, first
	}
	model := &m.first
	if first.length == 0 { // it may be a stand-in, of another layout
		model = &m.second
	}
	m.KeyWidth, m.ValueWidth = model.KeyWidth, model.ValueWidth
}

// Holds reports whether first and second are the trees that the merge started
// with, and have not been written since. If not, it must be started again.
func (m *Merger) Holds(first, second *Tree) bool {
	return first == m.first.t && second == m.second.t && m.first.guard.Holds() && m.second.guard.Holds()
}

func (s *strand) start(t *Tree, from entry.Gap, wanted, keysOnly bool) {
	s.Start(t, from, entry.Gap{Side: entry.End}, false, keysOnly)
	s.at, s.wanted, s.ended, s.guard = 0, wanted, false, t.whileUnwritten()
}

// ready reports whether the strand has an entry, after reading up to most.
func (s *strand) ready(most int) bool {
	if s.at == s.Len && !s.ended {
		s.Fill(s.Len, most)
		s.at, s.ended = 0, s.Len == 0
	}
	return !s.ended
}

// Fill replaces the batch with entries that follow it, and reports whether there
// are any. It reads about most entries of each tree, or more while it finds none.
func (m *Merger) Fill(most int) bool {
	m.Reset()
	for most = min(most, wholeLeaf); m.Len == 0; most = min(2*most, wholeLeaf) {
		if m.prober != nil {
			if !m.prober.ready(most) {
				return false
			}
			m.probe()
		} else if !m.advance(most) {
			return false
		}
	}
	return true
}

// advance uses up the batch of one strand or both, unless the merge is over.
func (m *Merger) advance(most int) bool {
	a, b := &m.first, &m.second
	switch hasA, hasB := a.ready(most), b.ready(most); {
	case !hasA || !hasB:
		if hasB {
			a = b
		}
		if a.ended || !a.wanted {
			return false
		}
		m.take(a, a.Len)
	case a.compare(a.Len-1, b, b.at) < 0:
		m.pass(a, b)
	case b.compare(b.Len-1, a, a.at) < 0:
		m.pass(b, a)
	case len(a.Words) > 0 && m.ValueWidth == 0:
		m.interleaveWords()
	default:
		m.interleave()
	}
	return true
}

// compare orders key i of the strand's batch against key j of another's.
func (s *strand) compare(i int, other *strand, j int) int {
	if len(s.Words) > 0 {
		return cmp.Compare(s.Words[i], other.Words[j])
	}
	return bytes.Compare(s.Key(i), other.Key(j))
}

// pass uses up a batch that ends below the other strand's next key. If its keys
// are not wanted, neither are any up to that one, and the walk skips there.
func (m *Merger) pass(behind, ahead *strand) {
	if behind.wanted {
		m.take(behind, behind.Len)
		return
	}
	behind.start(behind.t, entry.Gap{Key: ahead.Key(ahead.at), Side: entry.Before}, false, behind.keysOnly)
}

// take selects the strand's entries up to an index.
func (m *Merger) take(s *strand, to int) {
	m.AppendRange(&s.Batch, s.at, to)
	s.at = to
}

// interleave first picks the entries and then copies them. It has no branch on the
// order of two keys, which in trees that are well mixed would be mispredicted half
// the time.
func (m *Merger) interleave() {
	a, b := &m.first, &m.second
	var picks [2 * wholeLeaf]uint8 // twice the index, plus 1 in the first strand
	i, j, n := a.at, b.at, 0
	for i < a.Len && j < b.Len {
		order := a.compare(i, b, j)
		below, above := oneIf(order < 0), oneIf(order > 0)
		picks[n] = uint8(2*j + below*(2*(i-j)+1))
		n += m.selection.keeps(below, above)
		i += 1 - above
		j += 1 - below
	}
	a.at, b.at = i, j
	sources := [...]*entry.Batch{&b.Batch, &a.Batch}
	for _, pick := range picks[:n] {
		m.AppendEntry(sources[pick%2], int(pick/2))
	}
}

// keeps returns 1 if the lesser of two keys is selected. One of below and above
// is 1 if the first tree's key is that, against the second's.
func (s Selection) keeps(below, above int) int { return int(s) >> ((below + 2*above) & 3) & 1 }

// interleaveWords is interleave for entries that are only words, in one pass.
func (m *Merger) interleaveWords() {
	a, b := m.first.Words[m.first.at:], m.second.Words[m.second.at:]
	out := slices.Grow(m.Words, len(a)+len(b))[:len(a)+len(b)]
	i, j, n, selection := 0, 0, 0, m.selection
	for i < len(a) && j < len(b) {
		below, above := oneIf(a[i] < b[j]), oneIf(a[i] > b[j])
		out[n] = min(a[i], b[j])
		n += selection.keeps(below, above)
		i += 1 - above
		j += 1 - below
	}
	m.first.at, m.second.at = m.first.at+i, m.second.at+j
	m.Words, m.Len = out[:n], n
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// probe looks up the small tree's next keys in the large one.
func (m *Merger) probe() {
	s, t := m.prober, m.probed
	lanes := m.lanes[:min(s.Len-s.at, MaxLanes)]
	for i := range lanes {
		if len(s.Words) > 0 {
			lanes[i].Word = s.Words[s.at+i]
		} else {
			lanes[i].Key = s.Key(s.at + i)
		}
	}
	together := t.WantsLanes()
	if together {
		t.FindMany(lanes)
	}
	for i := range lanes {
		found := lanes[i].Found
		if !together {
			_, _, _, found = t.find(s.Key(s.at), nil)
		}
		if found == (m.selection == Intersection) {
			m.AppendEntry(&s.Batch, s.at)
		}
		s.at++
	}
}

// Within reports whether other has every key of t.
func (t *Tree) Within(other *Tree) bool {
	return t.length <= other.length && selectsNothing(t, other, Difference)
}

// ApartFrom reports whether other has no key of t.
func (t *Tree) ApartFrom(other *Tree) bool { return selectsNothing(t, other, Intersection) }

func selectsNothing(first, second *Tree, selection Selection) bool {
	m := NewMerger()
	defer m.Release()
	m.Start(first, second, selection, entry.Gap{Side: entry.Start}, true)
	return !m.Fill(1)
}
