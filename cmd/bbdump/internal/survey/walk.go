package survey

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A Visit is a walk's arrival at a node, or at damage in a node's place.
type Visit struct {
	Slot   arena.Slot
	Depth  int        // 0 at the root
	Lo, Hi entry.Gap  // the keys under it; valid during the visit
	Node   *page.Node // nil if it is damaged
	Damage Damage
}

// Walk inspects a map, each node before its children, and adds what is wrong
// with it to f.Damage. A map can be walked only once.
func (f *File) Walk(l store.Listing, visit func(Visit)) {
	keys := show.CodecsNamed(l.Key, l.Value).Key
	var childrenLeft []int // of each branch above the next node
	arrive := func(v Visit) {
		for len(childrenLeft) > 0 && childrenLeft[len(childrenLeft)-1] == 0 {
			childrenLeft = childrenLeft[:len(childrenLeft)-1]
		}
		if v.Depth = len(childrenLeft); v.Depth > 0 {
			childrenLeft[v.Depth-1]--
		}
		if v.Node != nil && v.Node.Level > 0 {
			childrenLeft = append(childrenLeft, v.Node.Count())
		}
		visit(v)
	}

	whole := true
	in := f.Checkpoint.Inspector(l)
	in.Node = func(slot arena.Slot, n *page.Node, lo, hi entry.Gap) {
		arrive(Visit{Slot: slot, Lo: lo, Hi: hi, Node: n})
	}
	in.Damaged = func(d *tree.Damage) {
		damage := Damage{&l.Name, d.Slot, new(show.RangeOf(keys, d.Lo, d.Hi)), Cause(d.Cause)}
		f.Damage, whole = append(f.Damage, damage), false
		arrive(Visit{Slot: d.Slot, Lo: d.Lo, Hi: d.Hi, Damage: damage})
	}
	_ = in.Inspect(l.Root) // all damage goes to the hook
	if err := f.Checkpoint.CheckCount(l, in); whole && err != nil {
		f.found(err)
	}
}

// A Step is one node of a descent.
type Step struct {
	Slot  arena.Slot
	Node  *page.Node // nil if it is damaged, which ends the descent
	Index int        // of the edge followed, or where in the leaf the key belongs
	Found bool       // the key is that of the entry at Index
}

// Trace returns the nodes that a search for key goes through. In the fixed
// layout, key must have the full width.
func (f *File) Trace(l store.Listing, key []byte) (steps []Step) {
	for slot, level := l.Root, int(f.Node(l.Root).Level); slot != 0 && level >= 0; level-- {
		n := f.Node(slot)
		if !f.Sealed(slot) || n.Owner != l.ID || n.Validate(l.Layout, level) != nil {
			return append(steps, Step{Slot: slot})
		}
		step := Step{Slot: slot, Node: n}
		if step.Index, step.Found = n.Search(f.Checkpoint.Table(), key); level > 0 {
			step.Index = page.ChildIndex(step.Index, step.Found)
			slot = n.Edge(step.Index).Child
		}
		steps = append(steps, step)
	}
	return steps
}
