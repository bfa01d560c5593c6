package bbtree_test

import (
	"testing"
	"unsafe"
)

// In a leaf, what follows a value is the next one.
func TestPaddingHoldsNothingOfOtherEntries(t *testing.T) {
	type short struct {
		A uint16
		B [3]byte
	}
	type word struct {
		A uint32
		B [2]byte
	}
	type long struct {
		A [5]int64
		B uint8
	}
	type endsInNothing struct {
		A [2]int64
		B struct{}
	}
	paddingIsClear(t, "short", short{0xffff, [3]byte{1, 2, 3}}, 5)
	paddingIsClear(t, "word", word{0xffffffff, [2]byte{1, 2}}, 6)
	paddingIsClear(t, "long", long{[5]int64{-1}, 255}, 41)
	paddingIsClear(t, "ends in nothing", endsInNothing{A: [2]int64{-1, -1}}, 16)
}

// paddingIsClear needs a V that holds an array, which is copied padding and all.
func paddingIsClear[V comparable](t *testing.T, name string, value V, width int) {
	const count = 100
	t.Run(name, func(t *testing.T) {
		eachFace(t, func(t *testing.T, m face[int64, V]) {
			check := func(read string, v V) {
				padding := unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))[width:]
				expect(t, read, v, value)
				expectAll(t, "the padding after "+read, padding, make([]byte, len(padding))...)
			}
			for k := range int64(count) {
				m.set(k, value)
			}
			v, _ := m.Get(1)
			check("Get", v)
			_, v, _ = m.Min()
			check("Min", v)
			for _, v := range m.Below(1).All() {
				check("All", v)
			}
			c := m.Cursor()
			c.Seek(1)
			check("Seek", c.Value())
			keys, values := []int64{1, 2, 3, 4}, make([]V, 4)
			for k := int64(count); m.Stats().UsedBytes < 3<<20; k++ { // until lookups descend together
				m.set(k, value)
			}
			m.GetMany(keys, values, make([]bool, 4))
			check("GetMany", values[0])
		})
	})
}
