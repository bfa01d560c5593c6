package tree

import (
	"sync"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A Selection says which keys of two trees a merge keeps.
type Selection = page.Selection

// The selections.
const (
	Union               = page.InBoth | page.InFirstOnly | page.InSecondOnly
	Intersection        = page.InBoth
	Difference          = page.InFirstOnly
	SymmetricDifference = page.InFirstOnly | page.InSecondOnly
)

// A Merger walks two trees together, and copies out the keys that it selects, a
// batch at a time. The trees have one writer and one layout, and any write means
// starting again.
type Merger struct {
	entry.Batch

	trees     [2]*Tree
	paths     [2]path
	braid     page.Braid // a strand has no leaf once its tree has ended
	selection Selection

	prober int // the number of a tree so small that its keys are looked up, or -1
	probes entry.Batch
	lanes  [MaxLanes]Lane
	key    []byte

	levels, lanesUsed int // the most, which is what Release must clear
}

var mergers = sync.Pool{New: func() any { return new(Merger) }}

// NewMerger returns a merger to start, and in the end to release.
func NewMerger() *Merger { return mergers.Get().(*Merger) }

// Release lets go of the trees and of the merger.
func (m *Merger) Release() {
	for number := range m.trees {
		m.trees[number] = nil
		clear(m.paths[number].steps[:m.levels]) // see path.release
		m.braid.Strands[number].Leave()
	}
	clear(m.lanes[:m.lanesUsed])
	m.levels, m.lanesUsed = 0, 0
	mergers.Put(m)
}

const (
	// probeRatio is about how many keys can be merged in the time of one lookup.
	probeRatio = 12
	// wholeLeaf is more entries than any leaf has.
	wholeLeaf = page.Size / 8
)

// Start readies a merge of the keys above a gap.
func (m *Merger) Start(first, second *Tree, selection Selection, from entry.Gap) {
	m.trees, m.selection, m.prober = [...]*Tree{first, second}, selection, -1
	switch {
	case !selection.Alone(1) && first.length < second.length/probeRatio:
		m.prober = 0
	case selection == Intersection && second.length < first.length/probeRatio:
		m.prober = 1
	}
	for number, t := range &m.trees {
		s := &m.braid.Strands[number]
		if s.Table, s.Leaf = t.table, nil; !t.empty() && m.prober != 1-number {
			t.node(t.Root()).Prefetch() // a small tree is often cold, and has no other node
			m.seek(number, from)
			m.KeyWidth = int(t.layout.KeyWidth)
		}
	}
}

// Merges reports whether these are the trees that the merge started with.
func (m *Merger) Merges(first, second *Tree) bool { return m.trees == [...]*Tree{first, second} }

func (m *Merger) seek(number int, to entry.Gap) {
	leaf, _, index := m.trees[number].seek(to, &m.paths[number])
	if m.levels = max(m.levels, m.paths[number].top+1); index == leaf.Count() {
		m.crossLeaves(number)
	} else {
		m.braid.Strands[number].Enter(leaf, index)
	}
}

// crossLeaves moves a strand to its tree's next leaf.
func (m *Merger) crossLeaves(number int) {
	t, p, level := m.trees[number], &m.paths[number], 1
	for level <= p.top && int(p.steps[level].index) == p.steps[level].node.EndIndex(true) {
		level++
	}
	if level > p.top {
		m.braid.Strands[number].Leaf = nil
		return
	}
	for p.steps[level].index++; level > 0; level-- {
		at := &p.steps[level]
		p.steps[level-1].node, p.steps[level-1].index = t.node(at.node.Edge(int(at.index)).Child), 0
	}
	if parent := &p.steps[1]; int(parent.index)+1 < parent.node.Count() {
		t.node(parent.node.Edge(int(parent.index) + 1).Child).Prefetch()
	}
	m.braid.Strands[number].Enter(p.steps[0].node, 0)
}

// Fill replaces the batch with keys that follow it, and reports whether there
// are any. It gives up on finding as many as were asked for once it has read a
// few times that many and has one.
func (m *Merger) Fill(asked int) bool {
	m.Reset()
	most := min(asked, wholeLeaf)
	for rounds := 1 + asked/4; m.Len == 0 || rounds > 0 && m.Len < asked; rounds-- {
		if !m.pick(most) {
			break
		}
		m.braid.GatherKeys(&m.Batch)
		most = min(2*most, wholeLeaf)
	}
	return m.Len > 0
}

// pick goes past up to most entries of each strand, unless the merge is over.
func (m *Merger) pick(most int) bool {
	strands := &m.braid.Strands
	for number := range strands {
		if s := &strands[number]; s.Leaf != nil && s.At == s.End {
			m.crossLeaves(number)
		}
	}
	first, second := &strands[0], &strands[1]
	if first.Leaf != nil && second.Leaf != nil {
		i, j := first.At, second.At
		switch m.braid.Interleave(m.selection, most); {
		case i == 0 && first.At == first.End && second.At == j:
			m.catchUp(0)
		case j == 0 && second.At == second.End && first.At == i:
			m.catchUp(1)
		}
		return true
	}
	left := 0
	if first.Leaf == nil {
		left = 1
	}
	switch {
	case strands[left].Leaf == nil:
		return false
	case m.prober == left:
		m.probe(most)
	case m.selection.Alone(left):
		m.braid.Take(left, most)
	default:
		return false
	}
	return true
}

// catchUp follows a whole leaf that was below the other strand's next key. If its
// keys were not wanted, neither are any up to that one.
func (m *Merger) catchUp(behind int) {
	if ahead := &m.braid.Strands[1-behind]; !m.selection.Alone(behind) {
		m.key = ahead.Leaf.Key(ahead.Table, ahead.At, m.key[:0])
		m.seek(behind, entry.Gap{Key: m.key, Side: entry.Before})
	}
}

// probe picks among the small tree's next keys by looking them up in the large one.
func (m *Merger) probe(most int) {
	b, t := &m.braid, m.trees[1-m.prober]
	b.Take(m.prober, min(most, MaxLanes))
	picks, fixed := b.Picks[:b.Picked], t.layout.Kind == page.Fixed
	together := fixed || t.WantsLanes()
	if !fixed {
		m.probes.Reset()
		b.GatherKeys(&m.probes)
	}
	if together {
		for i, pick := range picks {
			if fixed {
				m.lanes[i].Word = b.Word(pick)
			} else {
				m.lanes[i].Key = m.probes.Key(i)
			}
		}
		t.FindMany(m.lanes[:len(picks)])
		m.lanesUsed = max(m.lanesUsed, len(picks))
	}
	b.Picked = 0
	for i, pick := range picks {
		var found bool
		if together {
			found = m.lanes[i].Found
		} else {
			found = t.FindBytes(m.probes.Key(i)).Found
		}
		if picks[b.Picked] = pick; found == (m.selection == Intersection) {
			b.Picked++
		}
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
	m.Start(first, second, selection, entry.Gap{Side: entry.Start})
	for most := 8; m.pick(most); most = wholeLeaf {
		if m.braid.Picked > 0 {
			return false
		}
	}
	return true
}
