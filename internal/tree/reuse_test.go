//go:build yields

package tree

import (
	"testing"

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
	d := tree.start()
	restore()
	if len(writer) > 0 || tree.Valid(d.node, d.version) && d.level != 1 {
		t.Errorf("the reader takes a branch for level %d, with %d of the writer's steps left", d.level, len(writer))
	}
}
