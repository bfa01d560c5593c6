package unsync_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// kindredKeys returns keys that are cut from one another and then grown, by bytes that
// look like padding, so that leaves meet with every length of prefix and of tie.
func kindredKeys(random *rand.Rand, count, longestGrowth int) []string {
	keys := []string{""}
	for len(keys) < count {
		parent := keys[random.IntN(len(keys))]
		key := []byte(parent[:len(parent)-random.IntN(min(len(parent), longestGrowth/2)+1)])
		for range random.IntN(longestGrowth + 1) {
			key = append(key, "\x00\x00\x01\x80\xff"[random.IntN(5)])
		}
		keys = append(keys, string(key))
	}
	return keys
}

func TestMergesOfKindredKeys(t *testing.T) {
	apart := arena.New()
	defer apart.Close()
	for seed := range 120 {
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		first, second := unsync.NewSet[string](), unsync.NewSet[string](bbtree.WithArena(apart))
		in, sparseness := map[string]int{}, 2+seed%7
		for _, key := range kindredKeys(random, 600, 2+seed) {
			if random.IntN(3) > 0 {
				first.Add(key)
				in[key] |= 1
			}
			if random.IntN(sparseness) == 0 {
				second.Add(key)
				in[key] |= 2
			}
		}
		check := func(name string, got []string, wanted ...int) {
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(key string) bool { return !slices.Contains(wanted, in[key]) })
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s has %d keys, which are not the %d expected", seed, name, len(got), len(want))
			}
		}
		check("the union", slices.Collect(first.Union(second)), 1, 2, 3)
		check("the intersection", slices.Collect(second.Intersection(first)), 3)
		check("the difference", slices.Collect(first.Difference(second)), 1)
		check("the other difference", slices.Collect(second.Difference(first)), 2)
		check("the symmetric difference", slices.Collect(first.SymmetricDifference(second)), 1, 2)
		first.Append(second)
		check("the joined set", slices.Collect(first.All()), 1, 2, 3)
		if err := first.Check(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		first.Close()
		second.Close()
	}
}
