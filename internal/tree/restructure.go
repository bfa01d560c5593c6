package tree

import (
	"sync"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

var (
	paths    = sync.Pool{New: func() any { return new(path) }}
	rebuilds = sync.Pool{New: func() any { return new(rebuild) }}
)

// release pools a path. Whatever is pooled must forget its nodes: their arena may be
// unmapped meanwhile, and the collector checks an address that the heap takes over.
func (p *path) release() {
	*p = path{}
	paths.Put(p)
}

// A rebuild is a write that does not fit its leaf: a split, a merge, a move
// between siblings or a change of prefix. It climbs the path with a draft of
// what each node should hold. Where that is not one healthy node, it writes the
// draft to fresh slots and goes on with a draft of the parent.
type rebuild struct {
	t         *Tree
	path      *path
	entry     int // in the leaf
	bias      page.Bias
	shrinking bool // merge sparse nodes, and go past the limit
	frugal    bool // there are no slots to be had, so leave sparse nodes be

	draft  page.Draft
	edges  page.Draft // to the nodes last written, each with its separator
	ends   []int
	spare  []byte
	level  int    // of the node that takes the change in place
	finish finish // and how it does
	from   int    // in its parent, the edges that edges replaces
	to     int

	held    []step       // latched, to be retired
	fresh   []arena.Slot // nodes and chains to free if the write fails
	dropped []arena.Slot // chains to retire if it does not
	order   page.Bias    // of the hint to leave, or Even
	hint    hint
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
	if w.Remove {
		if done, err := t.unite(w, p, i, j); done {
			return err
		}
	}
	r := rebuilds.Get().(*rebuild)
	r.t, r.path, r.shrinking = t, p, w.Remove
	err := r.run(w, i, j)
	r.t, r.path = nil, nil
	clear(r.held[:cap(r.held)])
	rebuilds.Put(r)
	return err
}

func (r *rebuild) run(w *write, i, j int) error {
	leaf := r.path.steps[0]
	r.frugal = false
	r.prefetchSiblings()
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
	r.entry, r.bias, r.hint = i, page.Even, 0
	r.draft.Reset(t.layout, 0)
	if !w.Remove {
		r.bias = t.biasAt(r.path, i, j)
	}
	if r.level, r.order = 0, r.bias; r.bias == page.Late && i == leaf.node.Count() {
		r.order = page.Back // until a key comes late
	}
	r.draft.Load(t.table, 0, leaf.node)
	if r.draft.Delete(i, j); !w.Remove {
		r.draft.Insert(i, &w.entry)
	}
	for r.level < r.path.top {
		if done, err := r.climb(); done || err != nil {
			return err
		}
	}
	return r.prepareRoot()
}

func (r *rebuild) latchParent(parent *step) bool {
	if !r.t.latch(parent.node, parent.version) {
		return false
	}
	r.held = append(r.held, *parent)
	r.from, r.to = int(parent.index), int(parent.index)+1
	return true
}

// biasAt tells an entry at either end of the tree, or near its back, from any other.
func (t *Tree) biasAt(p *path, i, j int) page.Bias {
	count := p.steps[0].node.Count()
	first, late := i == 0 && j == 0, i == j && i >= count-count/4
	for _, at := range p.steps[1 : p.top+1] {
		first = first && at.index == 0
		late = late && int(at.index) == at.node.Count()-1 && t.Valid(at.node, at.version)
	}
	switch {
	case late && i == count && (p.top == 0 || t.hint().order() == page.Back):
		return page.Back
	case late:
		return page.Late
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
	} else if d.Len() > 0 && r.level == 0 && r.bias == page.Even {
		if index, share := r.t.sharer(r.path, r.entry); share {
			r.takeSibling(parent.node, index)
		}
	}
	if err == nil {
		err = r.writeNodes()
	}
	return err == nil && r.link(parent.node), err
}

func (r *rebuild) drop(chain page.Ref) {
	if chain.Head != 0 {
		r.dropped = append(r.dropped, chain.Head)
	}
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
	if r.hint != 0 {
		t.setHint(r.hint)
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
	for _, at := range replaced {
		t.retire(at.slot)
	}
	for _, head := range r.dropped {
		t.retire(head)
	}
}
