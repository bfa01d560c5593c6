package tree

import "github.com/offheap-go/bbtree/page"

// A Sieve removes entries that a forward walk of a tree with one writer has
// reached, without descending to them. It lets a leaf get sparse, and merges it
// once, when it has moved on.
type Sieve struct {
	sparse *page.Node
	key    []byte // leads to sparse
}

// Remove removes entry i of the walker's batch, whose guard holds, and which
// follows any that was removed before. Mostly the guard goes on holding.
func (s *Sieve) Remove(w *Walker, i int) error {
	t, leaf := w.t, w.leaf()
	n, index := leaf.node, w.lo-w.Len+i
	if t.isFrozen(n) || n.Count() == 1 {
		if s.sparse == n {
			s.sparse = nil
		}
		_, err := t.Apply(&Change{Key: w.Key(i), Remove: true})
		return err
	}
	turnsSparse := s.sparse != n && !t.keepsEnough(n, index, index+1)
	if t.spilled {
		t.retireChains(n, index, index+1)
	}
	if n.Kind == page.Fixed {
		n.RemoveWord(index)
	} else {
		n.Remove(index, index+1)
	}
	leaf.version = n.Publish(leaf.version)
	t.recount(&w.path, 1, -1)
	t.leave(nil, -1)
	w.lo, w.hi = w.lo-1, w.hi-1
	w.Guard.Renew()
	if turnsSparse {
		s.Finish(t)
		s.sparse, s.key = n, append(s.key[:0], w.Key(i)...)
	}
	return nil
}

// Finish merges the leaf that was left sparse, if it still is.
func (s *Sieve) Finish(t *Tree) {
	if s.sparse == nil || t.Root() == 0 || t.trail == nil {
		return
	}
	s.sparse = nil
	if leaf, _, _, _ := t.find(s.key, t.path()); !t.isFrozen(leaf) && !t.keepsEnough(leaf, 0, 0) {
		// Removing nothing cannot fail: without slots, the leaf stays as it is.
		_ = t.restructure(&write{Change: &Change{Remove: true}}, t.path(), 0, 0)
		t.leave(nil, 0)
	}
}
