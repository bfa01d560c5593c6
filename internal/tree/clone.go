package tree

import (
	"errors"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// Clone returns a tree like t, which has one writer, with copies of its nodes.
func (t *Tree) Clone() (*Tree, error) { return t.cloneInto(t.arena, t.limit) }

func (t *Tree) cloneInto(a *arena.Arena, limit int64) (*Tree, error) {
	return t.fillNew(a, limit, func(clone *Tree) error { return clone.copyFrom(t, t.Root(), t.length) })
}

// NewLike returns an empty tree with the arena, layout and limit of t, which has
// one writer.
func (t *Tree) NewLike() (*Tree, error) {
	return t.fillNew(t.arena, t.limit, func(*Tree) error { return nil })
}

// fillNew returns a new tree with t's layout and one writer, unless fill fails.
func (t *Tree) fillNew(a *arena.Arena, limit int64, fill func(*Tree) error) (*Tree, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	made, err := New(Config{Arena: a, Layout: t.layout, Limit: limit})
	if err != nil {
		return nil, err
	}
	made.spilled = t.spilled
	if err := fill(made); err != nil {
		return nil, errors.Join(err, made.Close())
	}
	return made, nil
}

// copyFrom fills an empty tree with copies of the source's nodes from root down.
func (t *Tree) copyFrom(source *Tree, root arena.Slot, entries int64) error {
	if entries == 0 {
		return nil
	}
	c := copier{Loader: t.NewLoader(), source: source}
	root, err := c.subtree(root)
	if err != nil {
		c.Discard()
		return err
	}
	t.swapRoot(root, entries)
	return nil
}

// A copier copies nodes and chains into a loader's slots.
type copier struct {
	*Loader
	source *Tree
	spare  []byte
}

func (c *copier) subtree(original arena.Slot) (arena.Slot, error) {
	slot, n, err := c.sink.Take()
	if err != nil {
		return 0, err
	}
	n.CopyFrom(c.source.node(original))
	err = n.ReplaceChains(c.chain)
	for i := 0; err == nil && n.Level > 0 && i < n.Count(); i++ {
		if i+1 < n.Count() {
			c.source.node(n.Edge(i + 1).Child).Prefetch()
		}
		edge := n.Edge(i)
		edge.Child, err = c.subtree(edge.Child)
		n.SetEdge(i, edge)
	}
	return slot, err
}

func (c *copier) chain(original page.Ref) (page.Ref, error) {
	return c.chainFrom(c.source.table, original)
}

func (c *copier) chainFrom(table *arena.Table, original page.Ref) (page.Ref, error) {
	c.spare = original.Append(table, c.spare[:0])
	return page.WriteChain(c.sink, c.spare)
}
