package salvage

import (
	"bytes"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

// A walk rescues one map. Unlike an Inspector, it gives up no more than the one
// entry or separator whose chain is damaged.
type walk struct {
	*rescue
	*Map
	holes []hole // in key order
}

// A hole is a range whose branch is lost, and whose leaves may not be.
type hole struct {
	span
	loss int // its index in Losses
}

type span struct{ lo, hi entry.Gap }

var everything = span{entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}}

func (s span) holds(key []byte) bool {
	return s.lo.Compare(entry.Gap{Key: key, Side: entry.Before}) <= 0 && entry.Gap{Key: key, Side: entry.After}.Compare(s.hi) <= 0
}

func (w *walk) fromRoot(l store.Listing) error {
	if w.CatalogLost {
		w.lose(0, "its root is unknown", everything, true)
		return nil
	}
	w.Listed = &l.Entries
	switch level := int(w.Node(l.Root).Level); {
	case l.Root == 0:
	case w.sound(l.Root, level):
		return w.subtree(l.Root, level, everything)
	default:
		w.lose(l.Root, "the root is damaged", everything, true)
	}
	return nil
}

func (w *walk) lose(slot arena.Slot, what string, keys span, mayHaveLeaves bool) {
	if mayHaveLeaves {
		w.holes = append(w.holes, hole{keys, len(w.Losses)})
	}
	w.Losses = append(w.Losses, Loss{Slot: slot, What: what, Keys: new(show.RangeOf(w.codecs.Key, keys.lo, keys.hi))})
}

// available reports whether a slot is intact, is this map's, and has not been used.
func (w *walk) available(slot arena.Slot) bool {
	return w.Sealed(slot) && !w.used[slot] && w.Node(slot).Owner == w.id
}

func (w *walk) sound(slot arena.Slot, level int) bool {
	return w.available(slot) && w.Node(slot).Validate(w.Type.Layout, level) == nil
}

func (w *walk) subtree(slot arena.Slot, level int, keys span) error {
	n := w.Node(slot)
	if !w.sound(slot, level) || !w.belongs(n, keys) {
		if level == 0 {
			w.lose(slot, "a leaf is damaged", keys, false)
		} else {
			w.lose(slot, "a branch is damaged", keys, true)
		}
		return nil
	}
	if w.use(slot); level == 0 {
		return w.leaf(slot)
	}
	// Where a separator is lost, the children beside it share a wider range.
	for first, lo := 0, keys.lo; first < n.Count(); {
		end, hi := first+1, keys.hi
		for ; end < n.Count(); end++ {
			if separator, bad := w.readKey(n, end, nil); bad == 0 {
				hi = entry.Gap{Key: separator, Side: entry.Before}
				break
			}
		}
		for ; first < end; first++ {
			if err := w.subtree(n.Edge(first).Child, level-1, span{lo, hi}); err != nil {
				return err
			}
		}
		lo = hi
	}
	return nil
}

// belongs reports whether a node's keys are in a range. If not, it is some
// other node, which a lost write has left in the slot.
func (w *walk) belongs(n *page.Node, keys span) bool {
	first, last, ok := w.ends(n)
	return !ok || keys.holds(first) && keys.holds(last)
}

// ends returns the first and last of a node's keys that can be read.
func (w *walk) ends(n *page.Node) (first, last []byte, ok bool) {
	for i := min(int(n.Level), 1); i < n.Count() && !ok; i++ {
		key, bad := w.readKey(n, i, nil)
		first, ok = key, bad == 0
	}
	for i := n.Count() - 1; ok; i-- {
		if key, bad := w.readKey(n, i, nil); bad == 0 {
			return first, key, true
		}
	}
	return nil, nil, false
}

// readKey appends key i to dst, or names the slot that prevents it.
func (w *walk) readKey(n *page.Node, i int, dst []byte) (key []byte, bad arena.Slot) {
	ref := n.KeyRef(i)
	if bad := w.badSlotIn(ref); bad != 0 {
		return dst, bad
	}
	if key = n.Key(w.Checkpoint.Table(), i, dst); ref.Head != 0 && !n.MatchesKey(i, key) {
		return dst, ref.Head
	}
	return key, 0
}

// badSlotIn returns the slot at which a chain stops being what ref says, or 0.
func (w *walk) badSlotIn(ref page.Ref) arena.Slot {
	if ref.Head == 0 {
		return 0
	}
	if int64(ref.Slots()) > int64(w.Slots()) {
		return ref.Head
	}
	last := ref.Head
	for slot := range ref.Pieces(w.Checkpoint.Table()) {
		if slot == 0 {
			return last
		}
		if last = slot; !w.available(slot) || w.Node(slot).Kind != page.Overflow {
			return slot
		}
	}
	if w.Node(last).Next() != 0 {
		return last
	}
	return 0
}

// leaf copies the entries whose chains are intact, and lists the others.
func (w *walk) leaf(slot arena.Slot) error {
	n, table := w.Node(slot), w.Checkpoint.Table()
	for i := range n.Count() {
		var bad arena.Slot
		if w.key, bad = w.readKey(n, i, w.key[:0]); bad != 0 {
			w.Losses = append(w.Losses, Loss{Slot: bad, What: fmt.Sprintf("key %d of the leaf in slot %d is damaged", i, slot)})
			continue
		}
		value, ref := n.Value(i)
		if bad := w.badSlotIn(ref); bad != 0 {
			w.Losses = append(w.Losses, Loss{Slot: bad, What: "a value is damaged", Key: &show.Key{Bytes: bytes.Clone(w.key), Of: w.codecs.Key}})
			continue
		}
		if ref.Head != 0 {
			w.value = ref.Append(table, w.value[:0])
			value = w.value
		}
		if err := w.put(w.key, value); err != nil {
			return err
		}
		// A stale leaf must not take a chain that has since been given to another.
		for ref := range n.Chains(i, i+1) {
			for piece := range ref.Pieces(table) {
				w.use(piece)
			}
		}
	}
	return nil
}
