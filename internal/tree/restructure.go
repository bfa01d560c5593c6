package tree

import (
	"fmt"
	"sync"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

var (
	paths    = sync.Pool{New: func() any { return new(path) }}
	rebuilds = sync.Pool{New: func() any { return new(rebuild) }}
)

// A rebuild is a write that does not fit its leaf: a split, a merge, a move
// between siblings or a change of prefix. It climbs the path with a draft of
// what each node should hold. Where that is not one healthy node, it writes the
// draft to fresh slots and goes on with a draft of the parent.
type rebuild struct {
	t         *Tree
	path      *path
	bias      page.Bias
	shrinking bool // merge sparse nodes, and go past the limit
	extending bool // the leaf stays, and gets a new neighbour
	frugal    bool // there are no slots to be had, so leave sparse nodes be

	draft  page.Draft
	edges  page.Draft // to the nodes last written, each with its separator
	ends   []int
	spare  []byte
	level  int    // of the node that takes the change in place
	finish finish // and how it does
	from   int    // in its parent, the edges that edges replaces
	to     int

	held     []step       // latched, to be retired
	fresh    []arena.Slot // nodes and chains to free if the write fails
	dropped  []arena.Slot // chains to retire if it does not
	lastLeaf arena.Slot
}

// A finish is the one step of a rebuild that others see.
type finish uint8

const (
	rewriteNode finish = iota // from the draft
	patchBranch               // with the edges
	replaceRoot               // by the one edge
)

// restructure puts a write in place of the entries from i up to j of the path's
// leaf, which is latched and thawed. It releases the leaf.
func (t *Tree) restructure(w *write, p *path, i, j int) error {
	r := rebuilds.Get().(*rebuild)
	r.t, r.path, r.shrinking = t, p, w.Remove
	err := r.run(w, i, j)
	r.t, r.path = nil, nil
	rebuilds.Put(r)
	return err
}

func (r *rebuild) run(w *write, i, j int) error {
	leaf := r.path.steps[0]
	r.frugal = false
	err := r.prepare(w, i, j)
	if err != nil && err != errRetry && r.shrinking { //nolint:errorlint // never wrapped
		r.undo()
		r.frugal = true
		err = r.prepare(w, i, j)
	}
	if err == nil {
		err = r.t.record(w, leaf.node, i, j)
	}
	if err != nil {
		r.undo()
		r.t.unlatch(leaf.node, leaf.version)
		return err
	}
	r.t.retireChains(leaf.node, i, j)
	r.commit(w.Added)
	return nil
}

func (r *rebuild) prepare(w *write, i, j int) error {
	t, leaf := r.t, r.path.steps[0]
	r.held, r.fresh, r.dropped = append(r.held[:0], leaf), r.fresh[:0], r.dropped[:0]
	r.bias, r.lastLeaf = page.Even, 0
	r.draft.Reset(t.layout, 0)
	if !w.Remove {
		r.bias = r.biasAt(i, j)
	}
	r.level = 0
	if r.extending = r.bias == page.Back && r.path.top > 0 && leaf.node.Full(&w.entry); r.extending {
		if done, err := r.extend(w); done || err != nil {
			return err
		}
	} else {
		r.draft.Load(t.table, 0, leaf.node)
		if r.draft.Delete(i, j); !w.Remove {
			r.draft.Insert(i, &w.entry)
		}
	}
	for r.level < r.path.top {
		if done, err := r.climb(); done || err != nil {
			return err
		}
	}
	return r.prepareRoot()
}

// extend starts a new last leaf, and leaves the full one where it is.
func (r *rebuild) extend(w *write) (done bool, err error) {
	leaf, parent, d := &r.path.steps[0], &r.path.steps[1], &r.draft
	if !r.latchParent(parent) {
		return false, errRetry
	}
	count := leaf.node.Count()
	d.LoadRange(r.t.table, 0, leaf.node, count-1, count) // only to find the separator
	d.Insert(1, &w.entry)
	r.edges.Reset(r.t.layout, 1)
	r.edges.InsertEdge(0, &page.Entry{}, page.Edge{Child: leaf.slot, Entries: uint32(count)})
	if err := r.writeNode(1, 2); err != nil {
		return false, err
	}
	return r.link(parent.node), nil
}

func (r *rebuild) latchParent(parent *step) bool {
	if !r.t.latch(parent.node, parent.version) {
		return false
	}
	r.held = append(r.held, *parent)
	r.from, r.to = int(parent.index), int(parent.index)+1
	return true
}

// link goes up to the parent with the edges, and reports whether it takes them in place.
func (r *rebuild) link(parent *page.Node) (done bool) {
	if r.level++; r.canPatch(parent) {
		r.finish = patchBranch
		return true
	}
	r.draftBranch(parent)
	return false
}

// biasAt tells an entry that extends the tree at either end from any other.
func (r *rebuild) biasAt(i, j int) page.Bias {
	first, last := i == 0 && j == 0, i == r.path.steps[0].node.Count()
	for _, at := range r.path.steps[1 : r.path.top+1] {
		first = first && at.index == 0
		last = last && int(at.index) == at.node.Count()-1 && r.t.Valid(at.node, at.version)
	}
	switch {
	case last:
		return page.Back
	case first:
		return page.Front
	}
	return page.Even
}

// climb deals with the draft of a node below the root.
func (r *rebuild) climb() (done bool, err error) {
	d, parent := &r.draft, &r.path.steps[r.level+1]
	fits := d.Len() > 0 && d.Fits(0, d.Len())
	if fits && (!r.shrinking || r.frugal || !d.Sparse() || parent.node.Count() == 1) {
		r.finish = rewriteNode
		return true, nil
	}
	if !r.latchParent(parent) {
		return false, errRetry
	}
	if fits {
		err = r.mergeSibling(parent.node)
	} else if d.Len() > 0 && r.level == 0 && r.bias == page.Even && r.t.layout.Kind == page.Fixed {
		r.shareWithSibling(parent.node)
	}
	if err == nil {
		err = r.writeNodes()
	}
	return err == nil && r.link(parent.node), err
}

// mergeSibling adds a neighbour's entries to a sparse draft.
func (r *rebuild) mergeSibling(parent *page.Node) error {
	index := r.from - 1
	if index < 0 {
		index = r.to
	}
	if !r.takeSibling(parent, index) {
		return errRetry
	}
	return nil
}

// shareWithSibling adds a neighbour's entries to the draft of a full leaf, if
// that saves a split. It raises the fill of a random tree from 69% to about 78%.
func (r *rebuild) shareWithSibling(parent *page.Node) {
	const roomy = page.Size * 5 / 8
	if r.to < parent.Count() && r.t.node(parent.Edge(r.to).Child).Used() <= roomy {
		r.takeSibling(parent, r.to)
	} else if r.from > 0 && r.t.node(parent.Edge(r.from-1).Child).Used() <= roomy {
		r.takeSibling(parent, r.from-1)
	}
}

// takeSibling latches the parent's child at index, which is next to the drafted
// one, and adds its entries to the draft.
func (r *rebuild) takeSibling(parent *page.Node, index int) bool {
	t, d := r.t, &r.draft
	sibling := step{slot: parent.Edge(index).Child}
	sibling.node = t.node(sibling.slot)
	if sibling.version = sibling.node.Version(); !t.latch(sibling.node, sibling.version) {
		return false
	}
	// The parent stays last: it may yet be the node that is kept.
	r.held = append(r.held[:len(r.held)-1], sibling, r.held[len(r.held)-1])
	seam := d.Len()
	if index < r.from {
		r.from, seam = index, sibling.node.Count()
		d.Load(t.table, 0, sibling.node)
	} else {
		r.to++
		d.Load(t.table, seam, sibling.node)
	}
	// The separator between the two comes down into a branch. Leaves need none.
	between := page.Entry{KeyRef: parent.KeyRef(r.from + 1)}
	if r.level > 0 {
		r.spare = parent.Key(t.table, r.from+1, r.spare[:0])
		between.Key = r.spare
		d.SetKey(seam, &between)
	} else {
		r.drop(between.KeyRef)
	}
	return true
}

func (r *rebuild) drop(chain page.Ref) {
	if chain.Head != 0 {
		r.dropped = append(r.dropped, chain.Head)
	}
}

// writeNodes writes the draft to as many fresh slots as it needs, and lists them
// in edges. The first edge has no separator of its own.
func (r *rebuild) writeNodes() error {
	r.ends = r.draft.Cuts(r.ends[:0], r.bias)
	r.edges.Reset(r.t.layout, r.draft.Level()+1)
	from := 0
	for _, to := range r.ends {
		if err := r.writeNode(from, to); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (r *rebuild) writeNode(from, to int) error {
	d := &r.draft
	slot, n, err := r.t.take(r.shrinking)
	if err != nil {
		return err
	}
	r.fresh = append(r.fresh, slot)
	d.Write(n, from, to)
	var separator page.Entry
	if from > 0 {
		if separator, err = r.separator(from); err != nil {
			return err
		}
	}
	r.edges.InsertEdge(r.edges.Len(), &separator, page.Edge{Child: slot, Entries: d.Entries(from, to)})
	if d.Level() == 0 && r.bias == page.Back {
		r.lastLeaf = slot
	}
	return nil
}

// separator returns the key that goes up when the draft is cut before entry i.
func (r *rebuild) separator(i int) (e page.Entry, err error) {
	if r.draft.Level() > 0 {
		return r.draft.Entry(i), nil
	}
	if e.Key = r.draft.Separator(r.t.table, i); page.KeySpills(len(e.Key)) {
		e.KeyRef, err = r.t.writeChain(e.Key, r.shrinking)
		r.fresh = append(r.fresh, e.KeyRef.Head)
	}
	return e, err
}

// canPatch reports whether the parent can take the edges with at most one entry
// inserted, replaced or removed, which spares drafting it.
func (r *rebuild) canPatch(parent *page.Node) bool {
	switch r.edges.Len() {
	case 1:
		return r.to == r.from+1 || !parent.SparseWithout(r.from+1, r.to)
	case 2:
		second := r.edges.Entry(1)
		return parent.Accepts(r.from+1, r.to > r.from+1, &second)
	}
	return false
}

func (r *rebuild) patch(parent *page.Node) {
	parent.SetEdge(r.from, r.edges.Edge(0))
	if r.edges.Len() == 2 {
		second := r.edges.Entry(1)
		parent.Put(r.from+1, r.to > r.from+1, &second)
	} else if r.to > r.from+1 {
		parent.Remove(r.from+1, r.to)
	}
}

// draftBranch drafts the parent, with the edges in place of those they replace.
func (r *rebuild) draftBranch(parent *page.Node) {
	d := &r.draft
	d.Reset(r.t.layout, r.level)
	d.Load(r.t.table, 0, parent)
	if r.edges.Len() == 0 {
		// A neighbour takes over the range, and the separator between them goes.
		if between := max(r.from, 1); between < d.Len() {
			r.drop(parent.KeyRef(between))
		}
		if d.Delete(r.from, r.to); r.from == 0 && d.Len() > 0 {
			d.SetKey(0, &page.Entry{})
		}
		return
	}
	d.Delete(r.from+1, r.to)
	d.SetEdge(r.from, r.edges.Edge(0))
	for i := 1; i < r.edges.Len(); i++ {
		e := r.edges.Entry(i)
		d.Insert(r.from+i, &e)
	}
}

// prepareRoot deals with the draft of the root, which may change the height.
func (r *rebuild) prepareRoot() error {
	d := &r.draft
	switch {
	case d.Len() == 0:
		d.Reset(r.t.layout, 0)
		r.finish = rewriteNode
	case d.Level() > 0 && d.Len() == 1:
		r.draft, r.edges, r.finish = r.edges, r.draft, replaceRoot
	case d.Fits(0, d.Len()):
		r.finish = rewriteNode
	default:
		for r.finish = replaceRoot; ; r.draft, r.edges = r.edges, r.draft {
			if d.Level() >= page.MaxLevels {
				return fmt.Errorf("%w: the tree has %d levels", fault.ErrFull, page.MaxLevels)
			}
			if err := r.writeNodes(); err != nil || r.edges.Len() == 1 {
				return err
			}
		}
	}
	return nil
}

// undo frees what was built, and releases every latch but the leaf's.
func (r *rebuild) undo() {
	for _, slot := range r.fresh {
		r.t.free(slot)
	}
	for _, at := range r.held[1:] {
		r.t.unlatch(at.node, at.version)
	}
}

func (r *rebuild) commit(added int) {
	t, kept := r.t, &r.path.steps[r.level]
	// Before the leaf can be reached, and so before anyone can retire it.
	if r.lastLeaf != 0 {
		t.last.Store(uint32(r.lastLeaf))
	}
	yield()
	replaced := r.held[:len(r.held)-1]
	switch r.finish {
	case rewriteNode:
		r.draft.Write(kept.node, 0, r.draft.Len())
		kept.node.Publish(kept.version)
	case patchBranch:
		r.patch(kept.node)
		kept.node.Publish(kept.version)
	case replaceRoot:
		t.setRoot(r.edges.Edge(0).Child)
		replaced = r.held
	}
	t.recount(r.path, r.level+1, added)
	yield()
	if leaf := &r.held[0]; r.extending {
		leaf.node.Refit()
		leaf.node.Publish(leaf.version)
		replaced = replaced[1:]
	}
	for _, at := range replaced {
		t.retire(at.slot)
	}
	for _, head := range r.dropped {
		t.retire(head)
	}
}
