package tree

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// Damage is a broken rule, and where it was found. It wraps ErrCorrupt.
type Damage struct {
	Slot   arena.Slot
	Lo, Hi entry.Gap // the keys that may be lost with it
	Cause  error
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%v: slot %d: %v", fault.ErrCorrupt, d.Slot, d.Cause)
}

func (d *Damage) Unwrap() []error { return []error{fault.ErrCorrupt, d.Cause} }

// An Inspector checks every invariant of a tree whose slots may hold anything.
// A tree that passes cannot make an operation fault or loop. Its hooks may be nil,
// and must copy any key that they keep.
type Inspector struct {
	Table   *arena.Table
	Layout  page.Layout
	Owner   uint32
	Counted bool

	// Admit sees every slot before it is read, and may refuse it. For a file it
	// must refuse one that is out of range or seen twice.
	Admit func(arena.Slot, *page.Node) error
	// Node sees every sound node, before its children, with the range that it covers.
	Node func(slot arena.Slot, n *page.Node, lo, hi entry.Gap)
	// Damaged lets the walk go on past damage, which then is not returned.
	Damaged func(*Damage)

	Entries, Slots int64 // what has been found sound

	keys [page.MaxLevels][2][]byte
}

// Inspect walks the tree under root, and returns the first damage.
func (in *Inspector) Inspect(root arena.Slot) error {
	if root == 0 {
		return nil
	}
	return in.subtree(root, -1, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End})
}

// subtree inspects a node of that level, or the root, whose level is given as -1.
func (in *Inspector) subtree(slot arena.Slot, level int, lo, hi entry.Gap) error {
	n := page.At(in.Table, slot)
	culprit, cause := slot, in.admit(slot, n)
	if cause == nil {
		if level < 0 {
			level = int(n.Level)
		} else if n.Count() == 0 {
			cause = errors.New("a node below the root is empty")
		}
	}
	if cause == nil {
		culprit, cause = in.contents(slot, n, level, lo, hi)
	}
	if cause != nil {
		return in.report(culprit, lo, hi, cause)
	}
	if in.Node != nil {
		in.Node(slot, n, lo, hi)
	}
	if level == 0 {
		in.Entries += int64(n.Count())
		return nil
	}
	return in.children(slot, n, level, lo, hi)
}

func (in *Inspector) report(slot arena.Slot, lo, hi entry.Gap, cause error) error {
	lo.Key, hi.Key = bytes.Clone(lo.Key), bytes.Clone(hi.Key)
	damage := &Damage{slot, lo, hi, cause}
	if in.Damaged == nil {
		return damage
	}
	in.Damaged(damage)
	return nil
}

func (in *Inspector) admit(slot arena.Slot, n *page.Node) error {
	if slot == 0 {
		return errors.New("a link names no slot")
	}
	if in.Admit != nil {
		if err := in.Admit(slot, n); err != nil {
			return err
		}
	}
	if n.Owner != in.Owner {
		return fmt.Errorf("it belongs to map %d, not %d", n.Owner, in.Owner)
	}
	in.Slots++
	return nil
}

// contents checks a node's bytes, chains and keys, and names the slot at fault.
func (in *Inspector) contents(slot arena.Slot, n *page.Node, level int, lo, hi entry.Gap) (arena.Slot, error) {
	if err := n.Validate(in.Layout, level); err != nil {
		return slot, err
	}
	count := n.Count()
	for ref := range n.Chains(0, count) {
		if culprit, err := in.chain(ref); err != nil {
			return culprit, err
		}
	}
	floor := lo
	for i := min(level, 1); i < count; i++ {
		key := in.key(n, level, i, i%2)
		if floor.Compare(entry.Gap{Key: key, Side: entry.Before}) > 0 || level > 0 && i == 1 && lo.Keyed() && bytes.Equal(key, lo.Key) {
			return slot, fmt.Errorf("key %d is out of order", i)
		}
		if n.KeyRef(i).Head != 0 && !n.MatchesKey(i, key) {
			return slot, fmt.Errorf("the summary of key %d is not that of its chain", i)
		}
		floor = entry.Gap{Key: key, Side: entry.After}
		if n.Kind == page.Fixed && i < count-2 { // Validate has compared the rest
			i, floor = count-2, lo
		}
	}
	if count > min(level, 1) && floor.Compare(hi) > 0 {
		return slot, errors.New("its last key belongs further on")
	}
	return 0, nil
}

// key reads a key into one of its level's two buffers.
func (in *Inspector) key(n *page.Node, level, i, buffer int) []byte {
	in.keys[level][buffer] = n.Key(in.Table, i, in.keys[level][buffer][:0])
	return in.keys[level][buffer]
}

func (in *Inspector) chain(ref page.Ref) (arena.Slot, error) {
	var last arena.Slot
	for slot := range ref.Pieces(in.Table) {
		n := page.At(in.Table, slot)
		if err := in.admit(slot, n); err != nil {
			return slot, err
		}
		if n.Kind != page.Overflow || n.Level != 0 {
			return slot, fmt.Errorf("a chain runs into a %v node", n.Kind)
		}
		last = slot
	}
	if page.At(in.Table, last).Next() != 0 {
		return last, fmt.Errorf("a chain goes on past its %d bytes", ref.Len)
	}
	return 0, nil
}

func (in *Inspector) children(slot arena.Slot, n *page.Node, level int, lo, hi entry.Gap) error {
	for i, count := 0, n.Count(); i < count; i++ {
		edge, before, next := n.Edge(i), in.Entries, hi
		if i+1 < count {
			next = entry.Gap{Key: in.key(n, level, i+1, i%2), Side: entry.Before}
			page.At(in.Table, n.Edge(i+1).Child).Prefetch()
		}
		if err := in.subtree(edge.Child, level-1, lo, next); err != nil {
			return err
		}
		if found := in.Entries - before; in.Counted && found != int64(edge.Entries) {
			return in.report(slot, lo, next, fmt.Errorf("edge %d counts %d entries, and has %d", i, edge.Entries, found))
		}
		lo = next
	}
	return nil
}

// Check verifies every invariant, of a snapshot if the tree is shared.
func (t *Tree) Check() error {
	return t.Stable(func(s *Tree) error {
		in := Inspector{Table: s.table, Layout: s.layout, Owner: s.id, Counted: s.counted}
		in.Admit = func(arena.Slot, *page.Node) error { return s.Err() }
		err := in.Inspect(s.Root())
		switch {
		case s.Err() != nil:
			return s.Err()
		case err != nil:
			return err
		case in.Entries != s.entries():
			return fmt.Errorf("%w: the tree counts %d entries, and has %d", fault.ErrCorrupt, s.entries(), in.Entries)
		}
		return nil
	})
}

// LeakedSlots returns how many slots t has taken and does not link. With no
// snapshot open and no write under way, any is a bug.
func (t *Tree) LeakedSlots() int64 {
	t.countSlots()
	leaked := t.used.Load()
	for range t.SlotsBornAfter(0) {
		leaked--
	}
	return leaked
}
