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
		if value, found, ok := t.ValueAt(key, Place{leaf, version, index, found}, dst); ok {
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

// ValueAt finishes a Get of key. If the place is out of date, ok is false.
func (t *Tree) ValueAt(key []byte, at Place, dst []byte) (value []byte, found, ok bool) {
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

// spilledValue validates against the chain's head, so that a long copy survives
// writes to the rest of the leaf.
func (t *Tree) spilledValue(key []byte, at Place, ref page.Ref, dst []byte) (value []byte, found, ok bool) {
	head := t.node(ref.Head)
	version := head.Version()
	if !t.Valid(at.Leaf, at.Version) {
		return dst, false, false
	}
	yield()
	if value = ref.Append(t.table, dst); t.Valid(head, version) {
		return value, true, true
	}
	// The key itself is being rewritten, maybe faster than it can be copied.
	t.MustBeOpen()
	pinned, err := t.Snapshot()
	if err != nil {
		panic(err)
	}
	defer pinned.Close()
	value, found = pinned.Get(key, value[:len(dst)])
	return value, found, true
}
