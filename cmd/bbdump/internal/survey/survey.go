package survey

import (
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

// A Use is what a slot is used for.
type Use uint8

// The uses. Where several slots must be shown as one, the later is the more telling.
const (
	Free Use = iota
	Leaf
	Overflow
	CutOff // intact, but damage hides whether it is linked
	Branch
	Metadata // the header, the catalog and the log
	Damaged
	Uses
)

// UsesInOrder is the order in which to list the uses.
var UsesInOrder = [Uses]Use{Leaf, Branch, Overflow, Metadata, Free, CutOff, Damaged}

func (u Use) String() string {
	return [Uses]string{"free", "leaf", "overflow", "cut off", "branch", "metadata", "damaged"}[u]
}

// A Cell describes one slot.
type Cell struct {
	Use  Use
	Fill uint8 // in percent
}

// A Survey is what a walk through every map found.
type Survey struct {
	Maps  []*Map
	Cells []Cell // one for each slot of the file
	Slots [Uses]int64
	// Outdated says that every slot is sound, but some are not those that were committed.
	Outdated bool
}

// Options says how much work a survey does.
type Options struct {
	Decode bool // try every entry against its codecs
	Meter  *show.Meter
}

// Survey walks and measures every map, and completes f.Damage.
func (f *File) Survey(options Options) *Survey {
	s := surveyor{File: f, Options: options, Survey: &Survey{Maps: []*Map{}, Cells: make([]Cell, f.Slots())}}
	s.Meter.Begin("reading slots", int64(f.Slots()))
	defer s.Meter.End()
	s.hidden = f.CatalogLost
	s.markMetadata()
	listings := f.Listings
	if f.Log != nil {
		listings = slices.Concat(listings, f.Log.Created)
	}
	for _, l := range listings {
		s.Maps = append(s.Maps, s.measure(l))
	}
	if !s.hidden && !s.lostNode {
		if err := f.Checkpoint.CheckSum(); err != nil {
			f.found(err)
			s.Outdated = true
		}
	}
	for _, d := range f.Damage {
		if d.Slot != 0 && int64(d.Slot) < int64(len(s.Cells)) {
			s.Cells[d.Slot] = Cell{Damaged, 100}
		}
	}
	if s.hidden {
		s.sortUnreached()
	}
	for _, cell := range s.Cells {
		s.Survey.Slots[cell.Use]++
	}
	return s.Survey
}

type surveyor struct {
	*File
	*Survey
	Options
	hidden     bool // damage may have cut live slots off
	lostNode   bool
	key, value []byte
}

func (s *surveyor) markMetadata() {
	for slot := range min(len(s.Cells), store.HeaderSlots) {
		s.Cells[slot] = Cell{Metadata, 100}
	}
	for _, m := range s.Header.Mirrors {
		if slot := m.Offset / page.Size; m.Err != nil && slot < int64(len(s.Cells)) {
			s.Cells[slot].Use = Damaged
		}
	}
	if s.Log != nil {
		for _, offset := range s.Log.blocks {
			for slot := offset / page.Size; slot < min((offset+s.Log.blockSize)/page.Size, int64(len(s.Cells))); slot++ {
				s.Cells[slot] = Cell{Metadata, 100}
			}
		}
	}
	if !s.CatalogLost {
		s.markChain(s.Checkpoint.Commit.Catalog, Metadata)
	}
}

func (s *surveyor) markChain(ref page.Ref, use Use) {
	for slot, piece := range ref.Pieces(s.Checkpoint.Table()) {
		s.Cells[slot] = Cell{use, uint8(100 * (page.HeaderSize + len(piece)) / page.Size)}
	}
}

func nodeCell(use Use, n *page.Node) Cell { return Cell{use, uint8(100 * n.Fill())} }

func (s *surveyor) measure(l store.Listing) *Map {
	m, codecs := newMap(l), show.CodecsNamed(l.Key, l.Value)
	decoder := NewDecoder(codecs, l.Layout)
	s.Walk(l, func(v Visit) {
		n := v.Node
		if n == nil {
			isLeaf := v.Depth > 0 && v.Depth == len(m.Levels)-1
			s.lostNode, s.hidden = true, s.hidden || !isLeaf || l.Layout.Kind == page.Slotted
			return
		}
		m.addNode(n)
		s.Meter.Add(1)
		if s.Cells[v.Slot] = nodeCell(Leaf, n); n.Level > 0 {
			s.Cells[v.Slot].Use = Branch
		}
		for ref := range n.Chains(0, n.Count()) {
			m.addChain(ref)
			s.markChain(ref, Overflow)
			s.Meter.Add(int64(ref.Slots()))
		}
		if s.Decode && decoder.Needed() && n.Level == 0 {
			if err := s.decodeLeaf(n, codecs, decoder); err != nil {
				s.Damage = append(s.Damage, Damage{&l.Name, v.Slot, new(show.RangeOf(codecs.Key, v.Lo, v.Hi)), Cause(err)})
			}
		}
	})
	m.finish()
	return m
}

func (s *surveyor) decodeLeaf(n *page.Node, codecs show.Codecs, decoder Decoder) error {
	table := s.Checkpoint.Table()
	for i := range n.Count() {
		if decoder.Key != nil {
			s.key = n.Key(table, i, s.key[:0])
		}
		value, ref := n.Value(i)
		if ref.Head != 0 && decoder.Value != nil {
			s.value = ref.Append(table, s.value[:0])
			value = s.value
		}
		if err := decoder.Try(s.key, value); err != nil {
			return fmt.Errorf("the entry %s: %w", show.Brief(codecs.Key, n.Key(table, i, nil)), err)
		}
	}
	return nil
}

// sortUnreached tells apart the slots that no walk reached, when some of them
// may not be free.
func (s *surveyor) sortUnreached() {
	end := min(s.File.Slots(), s.Checkpoint.Slots)
	for slot := arena.Slot(store.HeaderSlots); slot < end; slot++ {
		switch n := s.Node(slot); {
		case s.Cells[slot].Use != Free:
		case !n.Sealed(slot): // free space may hold anything, such as an old log
		case n.WellFormed():
			s.Cells[slot] = nodeCell(CutOff, n)
		default:
			s.Cells[slot] = Cell{CutOff, 100}
		}
	}
}
