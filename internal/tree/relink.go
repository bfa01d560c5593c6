package tree

import (
	"fmt"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// This is the half of a rebuild that writes nodes and links them into their parent.

// link goes up to the parent with the edges, and reports whether it takes them in place.
func (r *rebuild) link(parent *page.Node) (done bool) {
	if r.level++; r.canPatch(parent) {
		r.finish = patchBranch
		return true
	}
	r.draftBranch(parent)
	return false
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
	if d.Level() == 0 && r.order != page.Even && (r.order != page.Front || from == 0) {
		r.hint = hintAt(slot, r.order)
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
