package store

import (
	"bytes"
	"errors"
	"runtime/debug"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/page"
)

// compact moves the slots at the end of a closed store's file into the holes
// before them, so that the file can be cut. Each round is a checkpoint like any
// other. The copies of their ancestors leave new holes, hence more than one.
func (s *Store) compact(listings []Listing) (err error) {
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	const rounds, tolerance = 3, 32
	for range rounds {
		needed := HeaderSlots + arena.Slot(s.image.Stats().UsedBytes/page.Size)
		if s.committed.Slots <= needed+needed/tolerance {
			break
		}
		m := mover{Store: s, below: needed}
		for i := 0; i < len(listings) && err == nil; i++ {
			listings[i].Root, err = m.moveNode(listings[i].Root)
		}
		if err == nil {
			err = s.commit(listings, Commit{LastMap: s.lastMap})
		}
		if errors.Is(err, fault.ErrFull) && !errors.Is(err, errCommit) {
			return nil // the file is whole and clean, only longer than it might be
		} else if err != nil {
			return err
		}
		for _, slot := range m.vacated {
			s.image.Free(slot)
		}
	}
	return nil
}

// A mover copies the nodes and chains that reach past a slot, and their ancestors.
type mover struct {
	*Store
	below   arena.Slot
	vacated []arena.Slot
}

func (m *mover) stays(slot arena.Slot) bool { return slot == 0 || m.ledger.at(slot).highest < m.below }

func (m *mover) moveNode(slot arena.Slot) (arena.Slot, error) {
	if m.stays(slot) {
		return slot, nil
	}
	old := m.node(slot)
	moved, n, err := slotSink{m.image, old.Owner}.Take()
	if err != nil {
		return 0, err
	}
	n.CopyFrom(old)
	m.vacated = append(m.vacated, slot)
	for i := 0; i < n.Count() && err == nil; i++ {
		if n.Level > 0 {
			edge := n.Edge(i)
			edge.Child, err = m.moveNode(edge.Child)
			n.SetEdge(i, edge)
		}
		if err == nil && n.Kind == page.Slotted {
			err = m.moveChains(old, n, i)
		}
	}
	return moved, err
}

// moveChains moves the chains of entry i of n, a copy of old.
func (m *mover) moveChains(old, n *page.Node, i int) (err error) {
	value, valueRef := n.Value(i)
	e := page.Entry{Value: bytes.Clone(value), KeyRef: n.KeyRef(i), ValueRef: valueRef}
	if m.stays(e.KeyRef.Head) && m.stays(e.ValueRef.Head) {
		return nil
	}
	e.Key = old.Key(m.image.Table(), i, nil)
	for _, ref := range [...]*page.Ref{&e.KeyRef, &e.ValueRef} {
		if err == nil && !m.stays(ref.Head) {
			for slot := range ref.Pieces(m.image.Table()) {
				m.vacated = append(m.vacated, slot)
			}
			*ref, err = page.WriteChain(slotSink{m.image, n.Owner}, ref.Append(m.image.Table(), nil))
		}
	}
	if err == nil {
		n.Put(i, true, &e) // which moves the cells, hence the clone
	}
	return err
}
