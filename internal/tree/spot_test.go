package tree

import (
	"math/rand/v2"
	"testing"
)

// Update's function may look up other keys for writing, and then write nothing.
func TestSpotOutlastsDescentsThatWriteNothing(t *testing.T) {
	eachConfig(t, func(t *testing.T, s keyShape, tree *Tree) {
		random, model := rand.New(rand.NewPCG(3, s.keys)), map[string]string{}
		absent := s.key(s.keys)
		for i := range s.keys {
			var spot Spot
			c := Change{Key: s.key(random.Uint64N(s.keys)), When: IfAbsent}
			if c.Expect, c.Remove, _ = tree.GetForWrite(c.Key, nil, &spot); c.Remove {
				c.When = IfEqual
				delete(model, string(c.Key))
			} else {
				c.Value = s.value(random)
				model[string(c.Key)] = string(c.Value)
			}
			if i%2 == 0 {
				_, _, _ = tree.GetForWrite(s.key(random.Uint64N(s.keys)), nil, new(Spot))
			} else if result, err := tree.Apply(&Change{Key: absent, Remove: true}); result.Found || err != nil {
				t.Fatalf("removing an absent key: %+v, %v", result, err)
			}
			if applied, err := tree.ApplyAt(&spot, &c); !applied || err != nil {
				t.Fatalf("ApplyAt(%q) = %v, %v", c.Key, applied, err)
			}
		}
		expectEntries(t, tree, model)
	})
}
