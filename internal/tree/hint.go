package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// A hint names the leaf at an end of the tree where keys are arriving, so that they
// need no descent, and says in what order. A split at that end leaves it; retiring
// the leaf, or a key that belongs elsewhere, takes it away. So keys in other orders
// pay for one load.
type hint uint64

func hintAt(leaf arena.Slot, order page.Bias) hint { return hint(leaf) | hint(order)<<32 }

func (h hint) slot() arena.Slot { return arena.Slot(h) }

// order is the fifth byte, where the kernels read it too.
func (h hint) order() page.Bias { return page.Bias(h >> 32) }

func (t *Tree) hint() hint { return hint(t.last.Load()) }

func (t *Tree) setHint(h hint) { t.last.Store(uint64(h)) }

func (t *Tree) changeHint(from, to hint) { t.last.CompareAndSwap(uint64(from), uint64(to)) }

// hinted returns the leaf of a hint, or blank if the hint has gone.
func (t *Tree) hinted(h hint) (*page.Node, page.Version) {
	leaf := t.node(h.slot())
	version := leaf.Version()
	if t.hint() != h {
		return &blank, page.Stale
	}
	return leaf, version
}

// follow judges a hint by the result of searching its leaf. It returns the order of
// the keys, or Even if the key may belong to another leaf.
func (t *Tree) follow(h hint, leaf *page.Node, index int, found bool) page.Bias {
	order := h.order()
	switch {
	case order == page.Front && index < leaf.Count():
	case order != page.Front && (index > 0 || found):
		if order == page.Back && !found {
			t.changeHint(h, hintAt(h.slot(), page.Late))
		}
		order = page.Late
	default:
		t.changeHint(h, 0)
		order = page.Even
	}
	return order
}
