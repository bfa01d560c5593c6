package tree

import (
	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A step is a node on the way down, and the edge taken from it.
type step struct {
	node    *page.Node
	version page.Version
	slot    arena.Slot
	index   int32
}

// A path is the steps from the root to a leaf, indexed by level.
type path struct {
	top   int
	steps [page.MaxLevels]step
}

// A trail is where the one writer of a counted tree notes its way.
type trail struct {
	path
	edges [page.MaxLevels]uintptr //nolint:unused // the kernels that write note these

	edits       uint64 // how many of the tree's writes moved no edge
	front, back spine
	unswept     func() // frees what the last cut dropped, once
}

// path returns the path in which a write must record its way, or nil.
func (t *Tree) path() *path {
	if t.trail == nil {
		return nil
	}
	return &t.trail.path
}

// blank is the leaf of a tree that has no root. It never validates.
var blank page.Node

// A descent is on its way down. Each node's version is read before its parent's
// is checked, so the node was the right one at that version. After a failed
// check the descent goes on, harmlessly, and ends with a stale version: that
// serves snapshots, whose nodes may be latched or obsolete and yet never change.
type descent struct {
	step
	level  int
	parent page.Guard
	stale  bool
}

// start takes a zero descent to the root.
func (d *descent) start(t *Tree) {
	d.node, d.version, d.slot = &blank, page.Stale, t.Root()
	if d.slot != 0 {
		d.node = t.node(d.slot)
		yield()
		d.version = d.node.Version()
		yield()
		if t.Root() != d.slot {
			d.version, d.stale = page.Stale, true
		}
		// Only now: a reused slot has its version before it has its contents.
		d.level = int(d.node.Level % page.MaxLevels)
	}
}

// aim moves to a child without reading it yet.
func (d *descent) aim(t *Tree, index int) {
	d.parent = d.node.Guard(d.version)
	d.slot = d.node.Edge(index).Child
	d.node = t.node(d.slot)
	d.level--
}

// arrive reads the version of the node that was aimed at.
func (d *descent) arrive() {
	yield()
	d.version = d.node.Version()
	if d.stale = d.stale || !d.parent.Holds(); d.stale {
		d.version = page.Stale
	}
}

// A target is what a descent looks for: a key, or an end of the tree. It is small
// enough to stay in registers.
type target struct {
	key  *[]byte
	word int64
	side entry.Side
}

// search returns the index in n of the first entry that is not below the target.
func (t *Tree) search(n *page.Node, to target) (index int, found bool) {
	switch {
	case to.side == entry.Start:
		return 0, false
	case to.side == entry.End:
		return n.Count(), false
	case t.layout.Kind == page.Fixed || to.key == nil: // Closed stands in for either layout
		return n.SearchWord(to.word)
	}
	return n.Search(t.table, *to.key)
}

// descend is the twin of the descent kernels. It records its steps if p is not nil.
func (t *Tree) descend(to target, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	var d descent
	d.start(t)
	if p != nil {
		p.top = d.level
	}
	for tall := d.level > 1; ; {
		index, found = t.search(d.node, to)
		if d.level == 0 {
			break
		}
		d.index = int32(page.ChildIndex(index, found))
		if p != nil {
			p.steps[d.level] = d.step
		}
		d.aim(t, int(d.index))
		if d.level == 0 && tall {
			d.node.Prefetch()
		}
		d.arrive()
	}
	if p != nil {
		p.steps[0] = d.step
	}
	yield()
	return d.node, d.version, index, found
}

func findWordGo(t *Tree, word int64, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return t.descend(target{word: word, side: entry.Before}, p)
}

func findBytesGo(t *Tree, key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	return t.descend(target{key: &key, side: entry.Before}, p)
}

// find returns where key is or would be. Nothing is sure until Valid says so.
func (t *Tree) find(key []byte, p *path) (leaf *page.Node, version page.Version, index int, found bool) {
	if t.layout.Kind == page.Fixed {
		return findWord(t, entry.Word(key), p)
	}
	return findBytes(t, key, p)
}

// FindWord is find in the fixed layout.
func (t *Tree) FindWord(word int64) (leaf *page.Node, version page.Version, index int, found bool) {
	return findWord(t, word, nil)
}

// targetOf returns the target beside a gap.
func (t *Tree) targetOf(g *entry.Gap) target {
	to, key := target{key: &g.Key, side: g.Side}, g.Key
	if t.layout.Kind == page.Fixed && g.Keyed() {
		// Every stored key has the full width, so one of another length lies
		// just below its padded self, or just above its cut self.
		switch width := int(t.layout.KeyWidth); {
		case len(g.Key) < width:
			to.side = entry.Before
		case len(g.Key) > width:
			key, to.side = key[:width], entry.After
		}
		to.word = entry.Word(key)
	}
	return to
}

// below turns the result of a search into the number of entries below the gap.
func (to target) below(index int, found bool) int {
	if found && to.side == entry.After {
		return index + 1
	}
	return index
}

// seek returns the leaf that holds a gap, and how many of its entries are below.
func (t *Tree) seek(g entry.Gap, p *path) (leaf *page.Node, version page.Version, index int) {
	return t.reach(t.targetOf(&g), p)
}

// guard holds for as long as what was read from n at v is true of the tree.
func (t *Tree) guard(n *page.Node, v page.Version) page.Guard {
	if t.role == snapshot {
		return page.WhileZero(&t.closed)
	}
	return n.Guard(v)
}

// Valid reports whether what was read from n at v may be used.
func (t *Tree) Valid(n *page.Node, v page.Version) bool {
	valid := t.guard(n, v).Holds()
	t.raceAcquire()
	return valid
}

// empty reports whether the tree has no root, and panics if it is closed.
func (t *Tree) empty() bool {
	root := t.Root()
	t.MustBeOpen()
	return root == 0
}
