package tree

import "encoding/binary"

// With keys of the fixed layout and 8-byte values, a whole operation is one kernel.
// Values are in little-endian order.

// GetPair returns a key's value. If valid is false, it takes Get.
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

// HasPairs reports whether PutPair, DeletePair and PopPair may be used. They are
// for a tree with one writer.
func (t *Tree) HasPairs() bool { return t.pairs }

// PutPair is PutWord.
func (t *Tree) PutPair(word int64, value uint64) (done bool) { return putPair(t, word, value) }

// DeletePair is DeleteWord.
func (t *Tree) DeletePair(word int64) (existed, done bool) { return deletePair(t, word) }

// PopPair is End and RemoveEnd.
func (t *Tree) PopPair(last bool) (word int64, value uint64, done bool) { return popPair(t, last) }

func popPairGo(t *Tree, last bool) (word int64, value uint64, done bool) {
	at := t.End(last)
	if !at.Found {
		return 0, 0, false
	}
	word, value = at.Leaf.Word(at.Index), *(*uint64)(at.Leaf.ValueAt(at.Index, 8))
	return word, value, t.RemoveEnd(at, last)
}

func putPairGo(t *Tree, word int64, value uint64) (done bool) {
	var encoded [8]byte
	return t.PutWord(word, binary.LittleEndian.AppendUint64(encoded[:0], value))
}

func deletePairGo(t *Tree, word int64) (existed, done bool) { return t.DeleteWord(word) }
