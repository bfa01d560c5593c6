package tree

import (
	"bytes"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// attempt reads optimistically, and lets taking the latch validate what it read.
func (t *Tree) attempt(w *write, p *path) error {
	if t.Root() == 0 {
		return t.plant(w)
	}
	at, holds := t.locate(w, p)
	if w.Found = at.Found; !holds {
		if !t.Valid(at.Leaf, at.Version) {
			return errRetry
		}
		return nil
	}
	end := at.Index
	if at.Found {
		end++
		if w.Until != nil {
			to := t.targetOf(w.Until)
			end = max(end, to.below(t.search(at.Leaf, to)))
		}
	} else if t.counted && t.length >= maxCounted {
		return errTooMany
	}
	if t.isFrozen(at.Leaf) {
		if !t.Valid(at.Leaf, at.Version) {
			return errRetry
		}
		if err := t.thaw(p, w.Remove || t.mayBorrow(w)); err != nil {
			return err
		}
		at.Leaf, at.Version = p.steps[0].node, p.steps[0].version
	}
	if !t.latch(at.Leaf, at.Version) {
		return errRetry
	}
	if w.Remove && t.keepsEnough(at.Leaf, at.Index, end) ||
		!w.Remove && at.Leaf.Accepts(at.Index, at.Found, &w.entry) {
		if err := t.editLeaf(w, at, end); err != nil {
			return err
		}
		t.recount(p, 1, w.Added)
		return nil
	}
	return t.restructure(w, p, at.Index, end)
}

// plant gives a tree with no root an empty leaf, if the write needs one.
func (t *Tree) plant(w *write) error {
	if err := t.Err(); err != nil || w.Remove || w.When >= IfEqual {
		w.Found = false
		return err
	}
	slot, n, err := t.take(false)
	if err != nil {
		return err
	}
	t.layout.Format(n, 0)
	if !t.root.CompareAndSwap(0, uint32(slot)) {
		t.free(slot)
	}
	return errRetry
}

// locate finds the write's key, and reports whether there is anything to do.
func (t *Tree) locate(w *write, p *path) (at Place, holds bool) {
	if w.When < IfFirst {
		at.Leaf, at.Version, at.Index, at.Found = t.find(w.Key, p)
	} else {
		at = t.locateEnd(w, p)
	}
	switch {
	case w.When == Always:
		return at, at.Found || !w.Remove
	case w.When == IfAbsent:
		return at, !at.Found && !w.Remove
	case !at.Found:
		return at, false
	}
	value, ref := at.Leaf.Value(at.Index)
	if ref.Head != 0 {
		return at, int(ref.Len) == len(w.Expect) && ref.Compare(t.table, w.Expect) == 0
	}
	return at, bytes.Equal(value, w.Expect)
}

// locateEnd finds the write's key only if it is at its end of the tree.
func (t *Tree) locateEnd(w *write, p *path) (at Place) {
	side, end := entry.Start, 0
	if w.When == IfLast {
		side = entry.End
	}
	at.Leaf, at.Version, end = t.seek(entry.Gap{Side: side}, p)
	at.Index, at.Found = at.Leaf.Search(t.table, w.Key)
	at.Found = at.Found && at.Index == max(end-1, 0)
	return at
}

// editLeaf makes a write that fits its latched leaf, in place of the entries up
// to end, and releases the leaf.
func (t *Tree) editLeaf(w *write, at Place, end int) error {
	if err := t.record(w, at.Leaf, at.Index, end); err != nil {
		t.unlatch(at.Leaf, at.Version)
		return err
	}
	if end > at.Index {
		t.retireChains(at.Leaf, at.Index, end)
	}
	yield()
	if w.Remove {
		at.Leaf.Remove(at.Index, end)
	} else {
		at.Leaf.Put(at.Index, at.Found, &w.entry)
	}
	at.Leaf.Publish(at.Version)
	return nil
}

// record commits to a write that replaces the leaf's entries from i up to j. It
// is the last step that can fail, and comes before any that can be seen.
func (t *Tree) record(w *write, leaf *page.Node, i, j int) (err error) {
	switch {
	case t.log == nil:
	case !w.Remove:
		w.end, err = t.log.Put(t.id, w.Key, w.Value, w.ticket)
	case j == i+1:
		w.end, err = t.log.Delete(t.id, w.Key)
	default:
		w.end, err = t.log.DeleteRange(t.id, w.Key, leaf.Key(t.table, j-1, nil))
	}
	if err != nil {
		return err
	}
	w.Applied, w.Added = true, i-j
	if !w.Remove {
		w.Added++
	}
	return nil
}
