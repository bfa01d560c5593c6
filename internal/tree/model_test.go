package tree

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// A keyShape turns numbers into keys that stress one part of the layouts.
type keyShape struct {
	name   string
	layout page.Layout
	keys   uint64
	key    func(n uint64) []byte
}

func be64(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

var slotted = page.LayoutFor(-1, -1)

var keyShapes = []keyShape{
	{"pairs", page.LayoutFor(8, 8), 9000, func(n uint64) []byte { return be64(n<<50 ^ n) }},
	{"set", page.LayoutFor(8, 0), 12000, be64},
	{"narrow", page.LayoutFor(2, 3), 9000, func(n uint64) []byte { return be64(n * 7)[6:] }},
	{"wide values", page.LayoutFor(8, 100), 2000, be64},
	{"short", slotted, 6000, func(n uint64) []byte { return bytes.TrimRight(be64(n<<51), "\x00") }},
	{"ties", slotted, 5000, func(n uint64) []byte {
		return fmt.Appendf(nil, "%c/%s%d", 'a'+n/1700, strings.Repeat("usr/share/", int(n/100%9)), n)
	}},
	{"around the spill", slotted, 2500, func(n uint64) []byte {
		return fmt.Appendf(nil, "%d%s%d", n/800, strings.Repeat("x", 240+int(n/7%20)), n)
	}},
	{"spilled", slotted, 1200, func(n uint64) []byte {
		return fmt.Appendf(nil, "%s%d", strings.Repeat("y", int(n/300*700)), n)
	}},
}

func (s keyShape) value(random *rand.Rand) []byte {
	size := int(s.layout.ValueWidth)
	if s.layout.Kind == page.Slotted {
		size = []int{0, 8, 8, 8, 8, 8, 8, 8, 20, 60, 300, 2500}[random.IntN(12)]
	}
	return bytes.Repeat(be64(random.Uint64()), size/8+1)[:size]
}

func newTree(t *testing.T, layout page.Layout, shared bool) *Tree {
	a := arena.New()
	tree, err := New(Config{Arena: a, Layout: layout, Shared: shared})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		tree.Close()
		if used := a.Stats().UsedBytes; used != 0 && !t.Failed() {
			t.Errorf("the closed tree holds %d bytes", used)
		}
	})
	return tree
}

// expectEntries checks the tree, and reads it in every way.
func expectEntries(t *testing.T, tree *Tree, want map[string]string) {
	t.Helper()
	if err := tree.Check(); err != nil {
		t.Fatal(err)
	}
	keys := slices.Sorted(maps.Keys(want))
	for _, backward := range []bool{false, true} {
		var w Walker
		var got []string
		w.Start(tree, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, backward, false)
		for w.Fill(0, 50); w.Len > 0; w.Fill(w.Len, 50) {
			for i := range w.Len {
				if got = append(got, string(w.Key(i))); string(w.Value(i)) != want[string(w.Key(i))] {
					t.Fatalf("the walk has the wrong value for %q", w.Key(i))
				}
			}
		}
		if backward {
			slices.Reverse(got)
		}
		if !slices.Equal(got, keys) {
			t.Fatalf("the walk (backward: %v) has %d keys, want %d", backward, len(got), len(keys))
		}
	}
	for i, key := range keys {
		if value, found := tree.Get([]byte(key), nil); !found || string(value) != want[key] {
			t.Fatalf("Get(%q) = %q, %v", key, value, found)
		}
		if tree.Counted() && tree.Rank(entry.Gap{Key: []byte(key), Side: entry.Before}) != i {
			t.Fatalf("the rank of %q is not %d", key, i)
		}
	}
}

func eachConfig(t *testing.T, test func(t *testing.T, s keyShape, tree *Tree)) {
	for _, kernels := range simd.Available() {
		for i, s := range keyShapes {
			shared := (i+int(kernels))%2 == 0
			t.Run(fmt.Sprintf("%v/%s/shared=%v", kernels, s.name, shared), func(t *testing.T) {
				defer simd.Use(kernels)()
				if testing.Short() {
					s.keys /= 4
				}
				test(t, s, newTree(t, s.layout, shared))
			})
		}
	}
}

func TestAgainstModel(t *testing.T) {
	eachConfig(t, func(t *testing.T, s keyShape, tree *Tree) {
		random, model := rand.New(rand.NewPCG(1, s.keys)), map[string]string{}
		type frozen struct {
			tree *Tree
			want map[string]string
		}
		var snapshots []frozen
		up, down := func(i uint64) uint64 { return i }, func(i uint64) uint64 { return s.keys - 1 - i }
		scattered := func(uint64) uint64 { return random.Uint64N(s.keys) }
		for _, phase := range []struct {
			order func(uint64) uint64
			puts  int // of 10
		}{{up, 10}, {scattered, 1}, {down, 0}, {down, 10}, {up, 1}, {scattered, 10}, {scattered, 5}, {up, 0}} {
			for i := range s.keys {
				c := Change{Key: s.key(phase.order(i)), Remove: random.IntN(10) >= phase.puts}
				_, had := model[string(c.Key)]
				if delete(model, string(c.Key)); !c.Remove {
					c.Value = s.value(random)
					model[string(c.Key)] = string(c.Value)
				}
				if result, err := tree.Apply(&c); err != nil || result.Found != had {
					t.Fatalf("Apply(%q) = %+v, %v, and the key was there: %v", c.Key, result, err, had)
				}
				if random.Uint64N(s.keys) == 0 {
					snapshot, _ := tree.Snapshot()
					snapshots = append(snapshots, frozen{snapshot, maps.Clone(model)})
				}
			}
			expectEntries(t, tree, model)
			if len(snapshots) > 2 {
				i := random.IntN(len(snapshots))
				expectEntries(t, snapshots[i].tree, snapshots[i].want)
				snapshots[i].tree.Close()
				snapshots = slices.Delete(snapshots, i, i+1)
			}
		}
		for _, old := range snapshots {
			expectEntries(t, old.tree, old.want)
			old.tree.Close()
		}
		if leaked := tree.LeakedSlots(); leaked != 0 {
			t.Errorf("%d slots leaked", leaked)
		}
	})
}

func TestLoaderBuildsAWholeTree(t *testing.T) {
	eachConfig(t, func(t *testing.T, s keyShape, tree *Tree) {
		random, model := rand.New(rand.NewPCG(2, s.keys)), map[string]string{}
		for n := range s.keys {
			model[string(s.key(n))] = string(s.value(random))
		}
		kept, discarded := tree.NewLoader(), tree.NewLoader()
		for _, key := range slices.Sorted(maps.Keys(model)) {
			for _, loader := range []*Loader{kept, discarded} {
				if err := loader.Add([]byte(key), []byte(model[key])); err != nil {
					t.Fatal(err)
				}
			}
		}
		discarded.Discard()
		root, entries, err := kept.Finish()
		if err != nil {
			t.Fatal(err)
		}
		tree.Pause()
		remains := tree.ReplacePaused(root, entries)
		tree.Resume()
		remains.Release()
		expectEntries(t, tree, model)
	})
}

func TestInterleavedRunsFillTheirLeaves(t *testing.T) {
	for _, flip := range []uint64{0, 1<<64 - 1} {
		tree := newTree(t, slotted, false)
		const streams, each = 20, 2000
		for i := range uint64(each) {
			for stream := range uint64(streams) {
				if _, err := tree.Apply(&Change{Key: append(be64(stream), be64(i^flip)...), Value: make([]byte, 16)}); err != nil {
					t.Fatal(err)
				}
			}
		}
		const entryBytes = page.EntryOverhead + 16
		if fill := float64(streams*each*entryBytes) / float64(tree.Stats().Slots*page.Size); fill < 0.62 {
			t.Errorf("runs (descending: %v) fill %.0f%% of their slots", flip != 0, 100*fill)
		}
	}
}

func TestOrderedKeysFillTheirLeaves(t *testing.T) {
	const entries = 40_000
	orders := []struct {
		name string
		key  func(i uint64) uint64
		fill float64
	}{
		{"ascending", func(i uint64) uint64 { return i }, 0.9},
		{"descending", func(i uint64) uint64 { return entries - i }, 0.9},
		{"a little late", func(i uint64) uint64 { return i ^ i/4%4 }, 0.75},
	}
	for _, layout := range []page.Layout{page.LayoutFor(8, 8), slotted} {
		for _, order := range orders {
			tree := newTree(t, layout, false)
			for i := range uint64(entries) {
				if _, err := tree.Apply(&Change{Key: be64(1000 * order.key(i)), Value: be64(i)}); err != nil {
					t.Fatal(err)
				}
			}
			const entryBytes = page.EntryOverhead + 8 // in either layout
			fill := float64(entries*entryBytes) / float64(tree.Stats().Slots*page.Size)
			if err := tree.Check(); err != nil || tree.Len() != entries || fill < order.fill {
				t.Errorf("%v, %s: %d entries fill %.0f%% of their slots: %v", layout, order.name, tree.Len(), 100*fill, err)
			}
		}
	}
}
