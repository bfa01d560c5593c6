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
