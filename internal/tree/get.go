package tree

import (
	"github.com/offheap-go/bbtree/page"
)

// Contains reports whether key is present.
func (t *Tree) Contains(key []byte) bool {
	for tries := 0; ; tries++ {
		leaf, version, _, found := t.find(key, nil)
		if t.Valid(leaf, version) {
			return found
		}
		if t.empty() {
			return false
		}
		backOff(tries)
	}
}

// Get appends key's value to dst.
func (t *Tree) Get(key, dst []byte) (value []byte, found bool) {
	for tries := 0; ; tries++ {
		leaf, version, index, found := t.find(key, nil)
		if value, found, ok := t.valueAt(key, Place{leaf, version, index, found}, dst); ok {
			return value, found
		}
		if t.empty() {
			return dst, false
		}
		backOff(tries)
	}
}

// A Place is where a descent ended. It has not been validated.
type Place struct {
	Leaf    *page.Node
	Version page.Version
	Index   int
	Found   bool
}

// Find returns where key is or would be.
func (t *Tree) Find(key []byte) (at Place) {
	at.Leaf, at.Version, at.Index, at.Found = t.find(key, nil)
	return at
}

// FindBytes is Find in the slotted layout.
func (t *Tree) FindBytes(key []byte) (at Place) {
	at.Leaf, at.Version, at.Index, at.Found = findBytes(t, key, nil)
	return at
}

// KeyAt appends the key at a place to dst.
func (t *Tree) KeyAt(at Place, dst []byte) []byte { return at.Leaf.AppendKey(t.table, dst, at.Index) }

// SpilledAt appends the value at a place, which is in a chain, to dst. It has been
// validated if ok is true.
func (t *Tree) SpilledAt(at Place, ref page.Ref, dst []byte) (value []byte, ok bool) {
	value, ok, _ = t.copyChain(at, ref, dst)
	return value, ok
}

// valueAt finishes a Get of key. If the place is out of date, ok is false.
func (t *Tree) valueAt(key []byte, at Place, dst []byte) (value []byte, found, ok bool) {
	if at.Found {
		inline, ref := at.Leaf.Value(at.Index)
		if ref.Head != 0 {
			return t.spilledValue(key, at, ref, dst)
		}
		dst = append(dst, inline...)
	}
	yield()
	return dst, at.Found, t.Valid(at.Leaf, at.Version)
}

func (t *Tree) spilledValue(key []byte, at Place, ref page.Ref, dst []byte) (value []byte, found, ok bool) {
	value, ok, outrun := t.copyChain(at, ref, dst)
	if !outrun {
		return value, ok, ok
	}
	pinned := t.pin()
	defer pinned.Close()
	// Not pinned.Get: the recursion would move every caller's dst to the heap.
	value = value[:len(dst)]
	if at.Leaf, at.Version, at.Index, at.Found = pinned.find(key, nil); at.Found {
		inline, ref := at.Leaf.Value(at.Index) // one of them is empty
		value, _, _ = pinned.copyChain(at, ref, append(value, inline...))
	}
	return value, at.Found, pinned.Valid(at.Leaf, at.Version)
}

// copyChain validates against the chain's head, so that a long copy survives
// writes to the rest of the leaf. It is outrun if the value itself is replaced
// meanwhile, which may go on happening faster than it can be copied.
func (t *Tree) copyChain(at Place, ref page.Ref, dst []byte) (value []byte, ok, outrun bool) {
	if t.WantsLanes() {
		ref.Prefetch(t.table)
	}
	head := t.node(ref.Head)
	version := head.Version()
	if !t.Valid(at.Leaf, at.Version) {
		return dst, false, false
	}
	yield()
	if dst == nil {
		value = ref.Clone(t.table)
	} else {
		value = ref.Append(t.table, dst)
	}
	ok = t.Valid(head, version)
	return value, ok, !ok
}

// pin returns a snapshot, for a read that has been outrun.
func (t *Tree) pin() *Tree {
	t.MustBeOpen()
	pinned, err := t.Snapshot()
	if err != nil {
		panic(err)
	}
	return pinned
}
