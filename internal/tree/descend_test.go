package tree

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

func eachKernel(t *testing.T, test func(t *testing.T, s keyShape)) {
	for _, kernels := range simd.Available() {
		for _, s := range keyShapes {
			t.Run(kernels.String()+"/"+s.name, func(t *testing.T) {
				defer simd.Use(kernels)()
				test(t, s)
			})
		}
	}
}

// probesNear returns key, and keys that differ from it as little as they can.
func probesNear(layout page.Layout, key []byte) [][]byte {
	probes := [][]byte{key}
	for _, at := range []int{0, len(key) / 2, len(key) - 1} {
		for _, step := range []byte{1, 0xff} {
			if len(key) > 0 {
				probe := bytes.Clone(key)
				probe[at] += step
				probes = append(probes, probe)
			}
		}
	}
	if layout.Kind == page.Slotted {
		probes = append(probes, key[:len(key)/2], key[:max(len(key)-1, 0)], append(bytes.Clone(key), 0))
	}
	return probes
}

// expectDescent holds the kernel against its twin, and both against the keys.
func expectDescent(t *testing.T, tree *Tree, keys []string, key []byte) {
	var got, want path
	var at, twin, pathless Place
	to := tree.targetOf(&entry.Gap{Key: key, Side: entry.Before})
	at.Leaf, at.Version, at.Index, at.Found = tree.find(key, &got)
	pathless.Leaf, pathless.Version, pathless.Index, pathless.Found = tree.find(key, nil)
	twin.Leaf, twin.Version, twin.Index, twin.Found = tree.descend(to, &want)
	lanes := []Lane{{Key: key, Word: to.word}}
	tree.FindMany(lanes)
	got.steps[0].index, want.steps[0].index = 0, 0 // a leaf has no edges
	rank, found := slices.BinarySearch(keys, string(key))
	if at != twin || pathless != twin || lanes[0].Place != twin || got != want || at.Found != found || got.rankOf(at.Index) != rank {
		t.Helper()
		t.Fatalf("among %d keys, %q has rank %d, %v. The kernel gives %+v by %v, and its twin %+v by %v",
			len(keys), key, rank, found, at, got.steps[:got.top+1], twin, want.steps[:want.top+1])
	}
}

func mustApply(t *testing.T, tree *Tree, c Change) {
	if _, err := tree.Apply(&c); err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// growBy adds the shape's keys in a random order, and calls back after each.
func growBy(t *testing.T, s keyShape, tree *Tree, count int, added func(keys []string)) {
	random := rand.New(rand.NewPCG(3, s.keys))
	var keys []string
	for _, n := range random.Perm(int(s.keys))[:count] {
		key := s.key(uint64(n))
		mustApply(t, tree, Change{Key: key, Value: make([]byte, tree.layout.ValueWidth)})
		i, _ := slices.BinarySearch(keys, string(key))
		keys = slices.Insert(keys, i, string(key))
		added(keys)
	}
}

// The root passes through every count as a leaf, and then as a branch.
func TestKernelsAtEveryFillLevel(t *testing.T) {
	eachKernel(t, func(t *testing.T, s keyShape) {
		tree, count, lastRoot := newTree(t, s.layout, false), min(int(s.keys), 3500), [2]int{}
		if testing.Short() {
			count = 300
		}
		width := int(s.layout.KeyWidth)
		growBy(t, s, tree, count, func(keys []string) {
			root := tree.node(tree.Root())
			if now := [2]int{int(root.Level), root.Count()}; now != lastRoot {
				lastRoot = now
				expectDescent(t, tree, keys, make([]byte, width))
				expectDescent(t, tree, keys, bytes.Repeat([]byte{0xff}, width))
				for i := 0; i < len(keys); i += max(len(keys)/(2*root.Count()), 1) {
					for _, probe := range probesNear(s.layout, []byte(keys[i])) {
						expectDescent(t, tree, keys, probe)
					}
				}
			}
		})
	})
}

func TestKernelsKeepWithinAKeysPage(t *testing.T) {
	eachKernel(t, func(t *testing.T, s keyShape) {
		tree, guarded := newTree(t, s.layout, false), guardpage.New(t)
		var keys []string
		growBy(t, s, tree, 400, func(grown []string) { keys = grown })
		for i := 0; i < len(keys); i += 50 {
			for _, probe := range probesNear(s.layout, []byte(keys[i])) {
				for gap := range 100 {
					for _, at := range []int{gap % 2, len(guarded) - len(probe) - gap} {
						copy(guarded[at:], probe)
						expectDescent(t, tree, keys, guarded[at:at+len(probe)])
					}
				}
			}
		}
	})
}

// A racing reader may meet any bytes. Here the arena is one guarded page, whose
// last slot's worth is the overrun that readers are allowed.
func TestKernelsSurviveGarbage(t *testing.T) {
	eachKernel(t, func(t *testing.T, s keyShape) {
		sound, random := newTree(t, s.layout, false), rand.New(rand.NewPCG(4, s.keys))
		growBy(t, s, sound, 400, func([]string) {})
		samples := slices.Collect(sound.SlotsBornAfter(0))

		memory, keySpace := guardpage.New(t), guardpage.New(t)
		chunks := []unsafe.Pointer{unsafe.Pointer(&memory[0])}
		slots := uint32(len(memory)/page.Size - 1)
		tree := &Tree{table: &arena.Table{Chunks: unsafe.Pointer(&chunks[0]), Slots: slots}, kernels: simd.Level(), layout: s.layout}
		tree.root.Store(slots - 1)
		for round := range 600 {
			for slot := range slices.Chunk(memory, page.Size) {
				copy(slot, sound.node(samples[random.IntN(len(samples))]).Bytes()[:])
				spoil(random, slot, slots)
			}
			for _, probe := range probesNear(s.layout, s.key(random.Uint64N(s.keys))) {
				key := keySpace[max(len(keySpace)-len(probe)-60-round%10, 0):][:len(probe)]
				copy(key, probe)
				var p path
				tree.FindMany([]Lane{{Key: key, Word: entry.Word(key)}, {}})
				leaf, _, index, _ := tree.find(key, &p)
				if leaf == nil || index < 0 || index > 255 || p.top >= page.MaxLevels {
					t.Fatalf("round %d: entry %d of leaf %p, below %d levels", round, index, leaf, p.top)
				}
			}
		}
	})
}

// spoil writes noise, extremes and links that can be followed over some or all of a slot.
func spoil(random *rand.Rand, slot []byte, slots uint32) {
	for range 1 << random.IntN(10) {
		word := []uint32{random.Uint32(), 0, 1<<32 - 1, 1 + random.Uint32N(slots-1)}[random.IntN(4)]
		binary.LittleEndian.PutUint32(slot[random.IntN(len(slot)-3):], word)
	}
	for _, at := range []uintptr{page.LevelAt, page.CountAt, page.PrefixAt} {
		if random.IntN(3) == 0 {
			slot[at] = byte(random.Uint32()) >> random.IntN(8)
		}
	}
}
