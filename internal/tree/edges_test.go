package tree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// These take the slotted kernels to the edges of what they read and count.

func eachSlottedTree(t *testing.T, test func(*testing.T, *Tree)) {
	for _, kernels := range simd.Available() {
		t.Run(kernels.String(), func(t *testing.T) {
			defer simd.Use(kernels)()
			test(t, newTree(t, slotted, false))
		})
	}
}

func TestKeysThatTieUpToTheEndOfAVector(t *testing.T) {
	eachSlottedTree(t, func(t *testing.T, tree *Tree) {
		var probes []string
		for _, fill := range []byte{0, 0x80, 0xff} {
			for length := range page.MaxInlineKey + 3 {
				for _, end := range []string{"", "\x01", "\xfe"} {
					probes = append(probes, string(bytes.Repeat([]byte{fill}, length))+end)
				}
			}
		}
		// A few keys leave the prefix short and the ties long, and more add branches.
		random, model := rand.New(rand.NewPCG(6, 6)), map[string]string{}
		for _, count := range slices.Repeat([]int{3, 8, 300}, 6) {
			for len(model) < count {
				key := probes[random.IntN(len(probes))]
				mustApply(t, tree, Change{Key: []byte(key)})
				model[key] = ""
			}
			keys := slices.Sorted(maps.Keys(model))
			for _, probe := range probes {
				expectDescent(t, tree, keys, []byte(probe))
			}
			for _, key := range keys {
				mustApply(t, tree, Change{Key: []byte(key), Remove: true})
			}
			clear(model)
		}
	})
}

func TestOffsetsAreNotTakenForOneMoreSummary(t *testing.T) {
	eachSlottedTree(t, func(t *testing.T, tree *Tree) {
		var keys []string
		for i := range byte(50) {
			keys = append(keys, string([]byte{i}))
			mustApply(t, tree, Change{Key: []byte{i}})
			leaf := tree.node(tree.Root())
			word := binary.LittleEndian.Uint64(leaf.Bytes()[page.HeaderSize+8*leaf.Count():])
			head := be64(word ^ 1<<63)[:page.SummaryBytes]
			for length := range page.MaxInlineKey {
				for _, fill := range []byte{0, 0xff} {
					expectDescent(t, tree, keys, slices.Concat(head, bytes.Repeat([]byte{fill}, length)))
				}
			}
		}
	})
}

func TestTreeTallerThanTheUnrolledLevels(t *testing.T) {
	eachSlottedTree(t, func(t *testing.T, tree *Tree) {
		// Four keys fill a leaf, and each leaf ends within a pair, so that all separators are long.
		model := map[string]string{}
		for n := 1; tree.Stats().Height < 6; n++ {
			key := fmt.Appendf(nil, "%06d%0234d", n/2, n%2)
			mustApply(t, tree, Change{Key: key})
			model[string(key)] = ""
		}
		expectEntries(t, tree, model)
	})
}

func TestCountedTreeRefusesAnEntryThatItCannotCount(t *testing.T) {
	eachKernel(t, func(t *testing.T, s keyShape) {
		tree, value := newTree(t, s.layout, false), make([]byte, s.layout.ValueWidth)
		for _, n := range []uint64{1, 3} {
			mustApply(t, tree, Change{Key: s.key(n), Value: value})
		}
		tree.length = maxCounted
		if _, err := tree.Apply(&Change{Key: s.key(2), Value: value}); !errors.Is(err, fault.ErrFull) {
			t.Errorf("got %v", err)
		}
	})
}
