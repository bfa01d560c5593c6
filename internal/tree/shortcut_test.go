package tree

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// A kernel that writes must leave the very tree that its twin does, hints included. It is
// given bytes that end at a page that cannot be read, or soon before.
func TestWritingKernelsBuildTheTreeThatTheirTwinsDo(t *testing.T) {
	eachKernel(t, func(t *testing.T, s keyShape) {
		tree, twin := newTree(t, s.layout, false), newTree(t, s.layout, false)
		twin.kernels = simd.Go
		random, keySpace, valueSpace := rand.New(rand.NewPCG(5, s.keys)), guardpage.New(t), guardpage.New(t)
		placed := func(b, space []byte) []byte {
			at := max(len(space)-len(b)-random.IntN(4)*50, 0)
			return append(space[at:at], b...)
		}
		if s.keys /= 4; testing.Short() {
			s.keys /= 4
		}
		for phase, order := range []func(uint64) uint64{
			func(i uint64) uint64 { return 2*s.keys + i },
			func(i uint64) uint64 { return 3*s.keys + (i ^ 3) },
			func(i uint64) uint64 { return 2*s.keys - i },
			func(uint64) uint64 { return random.Uint64N(4 * s.keys) },
			func(uint64) uint64 { return random.Uint64N(4 * s.keys) },
		} {
			for i := range s.keys {
				c := Change{Key: placed(s.key(order(i)), keySpace), Value: placed(s.value(random), valueSpace), Remove: phase == 4}
				got, err := tree.Apply(&c)
				if want, _ := twin.Apply(&c); err != nil || got != want || tree.hint() != twin.hint() {
					t.Fatalf("phase %d, %q: %+v, %v with hint %x, want %+v with %x", phase, c.Key, got, err, tree.hint(), want, twin.hint())
				}
			}
			expectSameNodes(t, tree, twin)
		}
	})
}

func expectSameNodes(t *testing.T, tree, twin *Tree) {
	t.Helper()
	slots := slices.Collect(twin.SlotsBornAfter(0))
	if err := tree.Check(); err != nil || !slices.Equal(slices.Collect(tree.SlotsBornAfter(0)), slots) {
		t.Fatalf("the trees have other slots: %v", err)
	}
	for _, slot := range slots {
		if n := twin.node(slot); n.Kind == page.Slotted && !bytes.Equal(tree.node(slot).Bytes()[:n.Used()], n.Bytes()[:n.Used()]) {
			t.Fatalf("slot %d differs", slot)
		}
	}
}
