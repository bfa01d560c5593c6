//go:build yields

package tree

import (
	"testing"

	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// The root's slot is freed, taken again and made the root again, at another
// level, all while one reader is arriving at it.
func TestRootReusedAtAnotherLevel(t *testing.T) {
	tree := newTree(t, page.LayoutFor(8, 8), true)
	if _, err := tree.Apply(&Change{Key: be64(1), Value: be64(1)}); err != nil {
		t.Fatal(err)
	}
	root := tree.node(tree.Root())
	writer := []func(){
		func() { root.Claim(uint64(root.Version()), root.Birth, root.Owner) },
		func() { tree.layout.Format(root, 1) },
	}
	restore := OnYield(func() {
		writer[0]()
		writer = writer[1:]
	})
	var d descent
	d.start(tree)
	restore()
	if len(writer) > 0 || tree.Valid(d.node, d.version) && d.level != 1 {
		t.Errorf("the reader takes a branch for level %d, with %d of the writer's steps left", d.level, len(writer))
	}
}

func twoLevels(t *testing.T) *Tree {
	tree := newTree(t, page.LayoutFor(8, 8), true)
	for n := range uint64(200) {
		mustApply(t, tree, Change{Key: be64(n), Value: be64(n)})
	}
	return tree
}

// A stalled reader trusts whatever a valid node links.
func TestParentsGoObsoleteBeforeTheirChildren(t *testing.T) {
	batch := wal.AppendToBatch(nil, wal.Record{Kind: wal.Delete, Key: be64(0)})
	for name, swap := range map[string]func(*Tree) error{
		"Clear":  (*Tree).Clear,
		"Close":  (*Tree).Close,
		"Commit": func(tree *Tree) error { return Commit([]*Tree{tree}, batch) },
	} {
		tree, early := twoLevels(t), false
		var root descent
		root.start(tree)
		first := tree.End(false)
		restore := OnYield(func() {
			early = early || root.node.Unchanged(root.version) && !first.Leaf.Unchanged(first.Version)
		})
		err := swap(tree)
		restore()
		if err != nil || early || first.Leaf.Unchanged(first.Version) {
			t.Errorf("%s did not retire the root and then its leaf: %v", name, err)
		}
	}
}

func TestLeafFoundBeforeClearIsNotWritten(t *testing.T) {
	tree := twoLevels(t)
	last, inside, tries := tree.End(true), false, 0
	defer OnYield(func() {
		if !inside && tree.Root() == 0 && !tree.shut.Load() {
			inside = true
			if tries++; tree.RemoveEnd(last, true) {
				t.Error("an entry was removed from the cleared tree")
			}
			inside = false
		}
	})()
	if err := tree.Clear(); err != nil || tries == 0 {
		t.Errorf("Clear left %d windows: %v", tries, err)
	}
}
