package tree

import (
	"encoding/binary"

	"github.com/offheap-go/bbtree/page"
)

// These are short cuts past Get and Apply for what most programs mostly do:
// in the fixed layout, within one leaf. The fewer instructions a call
// takes, the more of the next one's cache misses overlap its own.

// PutWord sets a key's value, or returns false if that takes Apply.
func (t *Tree) PutWord(word int64, value []byte) (done bool) {
	if t.log != nil {
		return t.putLogged(word, value)
	}
	if t.last.Load() != 0 {
		counter := t.enter()
		leaf, version := t.lastLeaf()
		count := leaf.Count()
		done = count > 0 && leaf.Word(count-1) < word && leaf.HasRoom() && t.latch(leaf, version)
		if !done {
			t.leave(counter, 0)
			return false
		}
		leaf.InsertWord(count, word, value)
		leaf.Publish(version)
		t.countEnd(true, 1)
		t.leave(counter, 1)
		return true
	}
	// The latch validates the descent, which so need not wait for the gate.
	leaf, version, index, found := findWord(t, word, t.path())
	counter, added := t.enter(), 0
	done = !t.isFrozen(leaf) && (found || leaf.HasRoom() && t.length < maxCounted) && t.latchEarlier(leaf, version)
	if done {
		if found {
			leaf.SetValue(index, value)
		} else {
			added = 1
			t.recount(t.path(), 1, 1)
			leaf.InsertWord(index, word, value)
		}
		leaf.Publish(version)
	}
	t.leave(counter, added)
	return done
}

// GetPair returns a key's value from a fixed tree with 8-byte values, in
// little-endian order. If valid is false, it takes Get.
func (t *Tree) GetPair(word int64) (value uint64, found, valid bool) {
	value, found, valid = getPair(t, word)
	t.raceAcquire()
	return value, found, valid
}

func getPairGo(t *Tree, word int64) (value uint64, found, valid bool) {
	leaf, version, index, found := findWordGo(t, word, nil)
	if found {
		value = *(*uint64)(leaf.ValueAt(index, 8))
	}
	return value, found, t.Valid(leaf, version)
}

// HasPairs reports whether PutPair and DeletePair may be used. They are one kernel
// each, for a tree with one writer and 8-byte values.
func (t *Tree) HasPairs() bool { return t.pairs }

// PutPair is PutWord for a value in little-endian order.
func (t *Tree) PutPair(word int64, value uint64) (done bool) { return putPair(t, word, value) }

// DeletePair is DeleteWord.
func (t *Tree) DeletePair(word int64) (existed, done bool) { return deletePair(t, word) }

func putPairGo(t *Tree, word int64, value uint64) (done bool) {
	var encoded [8]byte
	return t.PutWord(word, binary.LittleEndian.AppendUint64(encoded[:0], value))
}

func deleteWordGo(t *Tree, word int64) (existed, done bool) { return t.DeleteWord(word) }

// DeleteWord removes a key, or returns false for done if that takes Apply.
func (t *Tree) DeleteWord(word int64) (existed, done bool) {
	if t.log != nil {
		return false, false
	}
	leaf, version, index, found := findWord(t, word, t.path())
	counter, added := t.enter(), 0
	if !found {
		done = t.Valid(leaf, version)
	} else if done = !t.isFrozen(leaf) && t.keepsEnough(leaf, index, index+1) && t.latchEarlier(leaf, version); done {
		added = -1
		t.recount(t.path(), 1, -1)
		leaf.RemoveWord(index)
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
