package tree

import (
	"bytes"
	"cmp"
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
	picks         [2 * wholeLeaf]entry.Pick
}

// A strand is one tree's walk, and how far the merge has got in its batch.
type strand struct {
	Walker
	at     int
	number entry.Pick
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
	m.selection, m.prober, m.first.number = selection, nil, 1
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
	s.at, s.wanted, s.ended, s.guard = 0, wanted, false, t.WhileUnwritten()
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
// are any. It gives up on finding as many as were asked for once it has read a
// few times that many and has one.
func (m *Merger) Fill(asked int) bool {
	m.Reset()
	most := min(asked, wholeLeaf)
	for rounds := 1 + asked/8; m.Len == 0 || rounds > 0 && m.Len < asked && len(m.Values) < page.Size*wholeLeaf; rounds-- {
		if !m.advance(most) {
			break
		}
		most = min(2*most, wholeLeaf)
	}
	return m.Len > 0
}

// advance uses up the batch of one strand or both, unless the merge is over.
func (m *Merger) advance(most int) bool {
	if m.prober != nil {
		if m.prober.ready(most) {
			m.probe()
		}
		return !m.prober.ended
	}
	a, b := &m.first, &m.second
	switch hasA, hasB := a.ready(most), b.ready(most); {
	case !hasA || !hasB:
		if hasB {
			a = b
		}
		if a.ended || !a.wanted {
			return false
		}
		m.take(a)
	case a.at == 0 && a.compare(a.Len-1, b, b.at) < 0:
		m.pass(a, b)
	case b.at == 0 && b.compare(b.Len-1, a, a.at) < 0:
		m.pass(b, a)
	case len(a.Words) > 0:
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
		m.take(behind)
		return
	}
	behind.start(behind.t, entry.Gap{Key: ahead.Key(ahead.at), Side: entry.Before}, false, behind.keysOnly)
}

// take selects the rest of the strand's batch.
func (m *Merger) take(s *strand) {
	picks := m.picks[:0]
	for ; s.at < s.Len; s.at++ {
		picks = append(picks, s.pick(s.at))
	}
	m.gather(picks)
}

func (s *strand) pick(i int) entry.Pick { return entry.Pick(2*i) + s.number }

func (m *Merger) gather(picks []entry.Pick) {
	m.Gather(&[...]*entry.Batch{&m.second.Batch, &m.first.Batch}, picks)
}

// interleave merges until one of two batches of keys with no Words is used up.
func (m *Merger) interleave() {
	a, b := &m.first, &m.second
	i, j, n := a.at, b.at, 0
	ours, theirs := a.Key(i), b.Key(j)
	for more := true; more; {
		order := bytes.Compare(ours, theirs)
		below, above := oneIf(order < 0), oneIf(order > 0)
		m.picks[uint8(n)] = pickOf(i, j, below)
		n += m.selection.keeps(below, above)
		if order <= 0 {
			if i++; i == a.Len {
				more = false
			} else {
				ours = a.Keys[a.KeyEnds[i-1]:a.KeyEnds[i]]
			}
		}
		if order >= 0 {
			if j++; j == b.Len {
				more = false
			} else {
				theirs = b.Keys[b.KeyEnds[j-1]:b.KeyEnds[j]]
			}
		}
	}
	a.at, b.at = i, j
	m.gather(m.picks[:n])
}

// interleaveWords has no branch on the order of two keys, which in trees that are
// well mixed would be mispredicted half the time.
func (m *Merger) interleaveWords() {
	a, b := m.first.Words, m.second.Words
	i, j, n, selection := m.first.at, m.second.at, 0, m.selection
	for ours, theirs := a[i], b[j]; i < len(a) && j < len(b); {
		// Loaded a step ahead, so that the next compare does not wait for them.
		ourNext, theirNext := a[min(i+1, len(a)-1)], b[min(j+1, len(b)-1)]
		below, above := oneIf(ours < theirs), oneIf(ours > theirs)
		m.picks[uint8(n)] = pickOf(i, j, below)
		n += selection.keeps(below, above)
		i, ours = i+1-above, ourNext^(ourNext^ours)&int64(-above)
		j, theirs = j+1-below, theirNext^(theirNext^theirs)&int64(-below)
	}
	m.first.at, m.second.at = i, j
	m.gather(m.picks[:n])
}

// pickOf picks entry i of the first strand if below is 1, else j of the second.
func pickOf(i, j, below int) entry.Pick { return entry.Pick(2*j + below*(2*(i-j)+1)) }

// keeps returns 1 if the lesser of two keys is selected. One of below and above
// is 1 if the first tree's key is that, against the second's.
func (s Selection) keeps(below, above int) int { return int(s) >> ((below + 2*above) & 3) & 1 }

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
	picks := m.picks[:0]
	for i := range lanes {
		found := lanes[i].Found
		if !together {
			_, _, _, found = t.find(s.Key(s.at), nil)
		}
		if found == (m.selection == Intersection) {
			picks = append(picks, s.pick(s.at))
		}
		s.at++
	}
	m.gather(picks)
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
