package tree

import (
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

func TestStoppedWalkerKeepsNoAddress(t *testing.T) {
	tree := newTree(t, page.LayoutFor(8, 8), true)
	for n := range uint64(200) {
		if _, err := tree.Apply(&Change{Key: be64(n), Value: be64(n)}); err != nil {
			t.Fatal(err)
		}
	}
	var w Walker
	w.Start(tree, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, false, false)
	if w.Fill(0, 1); w.parent().node == nil {
		t.Fatal("the walk has passed no branch")
	}
	w.Stop()
	for level, at := range w.path.steps {
		if at.node != nil {
			t.Errorf("it keeps the node at level %d", level)
		}
	}
}

// A Clear may come between a walk's finding a root and its descent.
func TestSeekInATreeThatHasLostItsRoot(t *testing.T) {
	for _, layout := range []page.Layout{page.LayoutFor(8, 8), slotted} {
		var w Walker
		w.Start(newTree(t, layout, true), entry.Gap{Key: be64(1), Side: entry.Before}, entry.Gap{Side: entry.End}, false, false)
		if w.seek(true); w.lo < w.hi || w.valid() {
			t.Errorf("%v: the walk has entries %d to %d, and is valid: %v", layout, w.lo, w.hi, w.valid())
		}
	}
}
