package tree

import "github.com/offheap-go/bbtree/page"

// These are short cuts past Apply for the writes that most programs mostly make:
// in memory, in the fixed layout, within one leaf. The fewer instructions a write
// takes, the more of the next one's cache misses overlap its own.

// PutWord sets a key's value, or returns false if that takes Apply.
func (t *Tree) PutWord(word int64, value []byte) (done bool) {
	if t.log != nil {
		return false
	}
	counter := t.enter()
	if t.last.Load() != 0 {
		leaf, version := t.lastLeaf()
		words := leaf.Words()
		done = len(words) > 0 && words[len(words)-1] < word && leaf.HasRoom() && t.latch(leaf, version)
		if !done {
			t.leave(counter, 0)
			return false
		}
		leaf.PushWord(word, value)
		leaf.Publish(version)
		t.countAppend()
		t.leave(counter, 1)
		return true
	}
	added := 0
	leaf, version, index, found := findWord(t, word, t.trail)
	done = !t.isFrozen(leaf) && (found || leaf.HasRoom() && t.length < maxCounted) && t.latch(leaf, version)
	if done {
		if found {
			copy(leaf.Values(index, index+1), value)
		} else {
			added = 1
			t.recount(t.trail, 1, 1)
			leaf.InsertWord(index, word, value)
		}
		leaf.Publish(version)
	}
	t.leave(counter, added)
	return done
}

// DeleteWord removes a key, or returns false for done if that takes Apply.
func (t *Tree) DeleteWord(word int64) (existed, done bool) {
	if t.log != nil {
		return false, false
	}
	counter, added := t.enter(), 0
	leaf, version, index, found := findWord(t, word, t.trail)
	if !found {
		done = t.Valid(leaf, version)
	} else if done = !t.isFrozen(leaf) && t.keepsEnough(leaf, index, index+1) && t.latch(leaf, version); done {
		added = -1
		t.recount(t.trail, 1, -1)
		leaf.Remove(index, index+1)
		leaf.Publish(version)
	}
	t.leave(counter, added)
	return found, done
}

// keepsEnough reports whether a leaf can lose the entries from i up to j without
// being merged.
func (t *Tree) keepsEnough(leaf *page.Node, i, j int) bool {
	return !leaf.SparseWithout(i, j) || leaf == t.node(t.Root())
}
