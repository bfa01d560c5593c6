package page_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

func TestCopyOutGivesEachRun(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n := guardedNode(t, page.Size)
		for range 200 {
			entries := s.leaf(t, p, random, n)
			first, step, keysOnly := random.IntN(len(entries)), 2*random.IntN(2)-1, random.IntN(4) == 0
			count := 1 + random.IntN(len(entries)-first)
			if step < 0 {
				count = 1 + random.IntN(first+1)
			}
			b := entry.Batch{KeyWidth: int(s.layout.KeyWidth), ValueWidth: int(s.layout.ValueWidth)}
			if keysOnly {
				b.ValueWidth = 0
			}
			spilled := n.CopyOut(p.Table(), &b, first, step, count, keysOnly)
			if (spilled.Head != 0) != (b.Len < count) || b.Len < count && spilled != entries[first+b.Len*step].ValueRef {
				t.Fatalf("%d entries of %d were copied, before the chain %v", b.Len, count, spilled)
			}
			for i := range b.Len {
				want := entries[first+i*step]
				if keysOnly {
					want.Value = nil
				}
				key := n.AppendKey(p.Table(), new(page.KeySpace)[:0], first+i*step)
				if !bytes.Equal(b.Key(i), want.Key) || !bytes.Equal(key, want.Key) || !bytes.Equal(b.Value(i), want.Value) {
					t.Fatalf("entry %d is %q or %q: %q, want %q: %q", i, b.Key(i), key, b.Value(i), want.Key, want.Value)
				}
			}
		}
	})
}
