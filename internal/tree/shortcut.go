package tree

import (
	"bytes"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// These are short cuts for what most programs mostly do: a write within one leaf
// that no snapshot sees, and that builds no chain. Each returns false, with no entry
// changed, if the write takes more. The latch validates the descent, so that can come
// before the gate.
//
// The fewer instructions a call takes, the more of the next one's cache misses
// overlap its own. That is why each layout has its own.

// shortCut tries a change that has no condition.
func (t *Tree) shortCut(c *Change) (found, done bool) {
	switch {
	case t.layout.Kind == page.Slotted && c.Remove:
		return t.DeleteBytes(c.Key)
	case t.layout.Kind == page.Slotted:
		return t.PutBytes(c.Key, c.Value)
	case c.Remove:
		return t.DeleteWord(entry.Word(c.Key))
	case !t.layout.Inlines(len(c.Key), len(c.Value)):
		return false, false
	}
	return t.putWord(entry.Word(c.Key), c.Value)
}

// isAllFrozen reports whether the root is frozen, and so every leaf.
func (t *Tree) isAllFrozen() bool { return t.frozen.Load() != 0 && t.isFrozen(t.node(t.Root())) }

// DeleteBytes removes a key in the slotted layout.
func (t *Tree) DeleteBytes(key []byte) (existed, done bool) {
	if t.isAllFrozen() {
		return false, false
	}
	if t.counted && t.suitsKernels(key) {
		if leaf, version, index, found, done := deleteCell(t, key, t.path()); done {
			return true, true
		} else if version != 0 {
			return t.removeAt(Place{leaf, version, index, found})
		}
	}
	leaf, version, index, found := findBytes(t, key, t.path())
	return t.removeAt(Place{leaf, version, index, found})
}

// PutBytes sets a key's value in the slotted layout.
func (t *Tree) PutBytes(key, value []byte) (found, done bool) {
	if !t.layout.Inlines(len(key), len(value)) || t.isAllFrozen() {
		return false, false
	}
	if len(value) > 32 { // it is behind a pointer, and perhaps as far from the cache as its leaf
		simd.PrefetchBytes(value)
	}
	if t.counted && t.suitsKernels(key) {
		if leaf, version, index, found, done := putCell(t, key, value, t.path()); done || version != 0 {
			return found, done || t.putBytesAt(Place{leaf, version, index, found}, page.Even, key, value)
		}
	}
	if h := t.hint(); h != 0 {
		leaf, version := t.hinted(h)
		if h.order() == page.Back && leaf.EndsBelow(t.table, key) {
			return false, t.putBytesAt(Place{leaf, version, leaf.Count(), false}, page.Back, key, value)
		}
		index, found := leaf.Search(t.table, key)
		if order := t.follow(h, leaf, index, found); order != page.Even {
			return found, t.putBytesAt(Place{leaf, version, index, found}, order, key, value)
		}
	}
	leaf, version, index, found := findBytes(t, key, t.path())
	return found, t.putBytesAt(Place{leaf, version, index, found}, page.Even, key, value)
}

// PutWord sets a key's value in the fixed layout.
func (t *Tree) PutWord(word int64, value []byte) (done bool) {
	_, done = t.putWord(word, value)
	return done
}

func (t *Tree) putWord(word int64, value []byte) (found, done bool) {
	if h := t.hint(); h != 0 {
		leaf, version := t.hinted(h)
		if h.order() == page.Back && leaf.EndsBelowWord(word) {
			return false, t.putWordAt(Place{leaf, version, leaf.Count(), false}, page.Back, word, value)
		}
		index, found := leaf.SearchWord(word)
		if order := t.follow(h, leaf, index, found); order != page.Even {
			return found, t.putWordAt(Place{leaf, version, index, found}, order, word, value)
		}
	}
	leaf, version, index, found := findWord(t, word, t.path())
	return found, t.putWordAt(Place{leaf, version, index, found}, page.Even, word, value)
}

// putWordAt and putBytesAt take a place from a hint with that order, or if it is
// Even from a descent that left its path.
func (t *Tree) putWordAt(at Place, order page.Bias, word int64, value []byte) (done bool) {
	if !at.Found && !at.Leaf.HasRoom() {
		var space [8]byte
		key := entry.AppendWord(space[:0], word, int(t.layout.KeyWidth))
		if t.extend(at, order, &page.Entry{Key: key, Value: value}) {
			return true
		}
		if order != page.Even || !t.takesWrites() || !t.relieve(&at, key) {
			return false
		}
	}
	leaf := at.Leaf
	counter, added := t.enter(), 0
	if done = t.seize(leaf, at.Version) && t.logPutWord(leaf, at.Version, word, value); done {
		if at.Found {
			leaf.SetValue(at.Index, value)
		} else {
			added = 1
			t.countInsert(order)
			leaf.InsertWord(at.Index, word, value)
		}
		leaf.Publish(at.Version)
	}
	t.leaveLeaf(counter, added)
	return done
}

func (t *Tree) putBytesAt(at Place, order page.Bias, key, value []byte) (done bool) {
	for !at.Leaf.TakesInline(at.Index, at.Found, key, len(value)) {
		switch {
		case at.Found || !t.takesWrites():
			return false
		case t.extend(at, order, &page.Entry{Key: key, Value: value}):
			return true
		case (order != page.Even || !bytes.HasPrefix(key, at.Leaf.Prefix())) && t.refit(&at, key, len(value)):
		case order != page.Even || !t.relieve(&at, key):
			return false
		}
	}
	leaf := at.Leaf
	counter, added := t.enter(), 0
	if done = t.seize(leaf, at.Version) && (t.log == nil || t.logRecord(leaf, at.Version, wal.Put, key, value)); done {
		yield()
		if at.Found {
			leaf.ReplaceInline(at.Index, key, value)
		} else {
			added = 1
			t.countInsert(order)
			leaf.InsertInline(at.Index, key, value)
		}
		leaf.Publish(at.Version)
	}
	t.leaveLeaf(counter, added)
	return done
}

// seize latches a leaf for a short cut.
func (t *Tree) seize(leaf *page.Node, v page.Version) bool {
	return !t.isFrozen(leaf) && t.length < maxCounted && t.latchEarlier(leaf, v)
}

func (t *Tree) countInsert(order page.Bias) {
	if order != page.Even {
		t.countEnd(order != page.Front, 1)
	} else {
		t.recount(t.path(), 1, 1)
	}
}

// DeleteWord removes a key in the fixed layout.
func (t *Tree) DeleteWord(word int64) (existed, done bool) {
	leaf, version, index, found := findWord(t, word, t.path())
	return t.removeAt(Place{leaf, version, index, found})
}

func (t *Tree) removeAt(at Place) (existed, done bool) {
	switch leaf := at.Leaf; {
	case !at.Found:
		return false, t.Valid(leaf, at.Version) && t.IsOpen() && t.takesWrites()
	case !t.keepsEnough(leaf, at.Index, at.Index+1):
		last := at.Index > 0
		return true, at.Index == leaf.EndIndex(last) && t.End(last).Leaf == leaf && t.RemoveEnd(at, last)
	}
	counter, added := t.enter(), 0
	if done = t.takeOut(at); done {
		added = -1
		t.recount(t.path(), 1, -1)
	}
	t.leaveLeaf(counter, added)
	return true, done
}

// takeOut removes an entry from its leaf, inside the gate.
func (t *Tree) takeOut(at Place) (done bool) {
	leaf := at.Leaf
	if !t.seize(leaf, at.Version) || !t.logRemove(leaf, at.Version, at.Index) {
		return false
	}
	yield()
	if leaf.Kind == page.Fixed {
		leaf.RemoveWord(at.Index)
	} else {
		if leaf.Spills(at.Index) {
			t.retireChains(leaf, at.Index, at.Index+1)
		}
		leaf.Remove(at.Index, at.Index+1)
	}
	leaf.Publish(at.Version)
	return true
}

// keepsEnough reports whether a leaf can lose the entries from i up to j without
// being merged.
func (t *Tree) keepsEnough(leaf *page.Node, i, j int) bool {
	return !leaf.SparseWithout(i, j) || leaf == t.node(t.Root())
}
