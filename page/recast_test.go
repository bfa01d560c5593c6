package page_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/page"
)

// eachRecastLeaf shows test leaves that may be recast, each at the end of what can be read.
func eachRecastLeaf(t *testing.T, test func(*testing.T, sampler, *pool, *rand.Rand, *page.Node, []page.Entry)) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n := guardedNode(t, page.Size)
		for i := 0; i < 150 && s.layout.Kind == page.Slotted; i++ {
			entries := s.leaf(t, p, random, n)
			spilled := slices.ContainsFunc(entries, func(e page.Entry) bool { return e.KeyRef.Head != 0 })
			if n.HasInlineKeys() == spilled {
				t.Fatalf("a key is in a chain: %v, and HasInlineKeys agrees", spilled)
			}
			if !spilled && len(entries) > 1 {
				test(t, s, p, random, n, entries)
			}
		}
	})
}

func TestHalvesHaveTheEntriesUnderTheirOwnPrefixes(t *testing.T) {
	eachRecastLeaf(t, func(t *testing.T, s sampler, p *pool, _ *rand.Rand, lower *page.Node, entries []page.Entry) {
		var mould page.Mould
		cut, separator := mould.Halves(lower)
		if below, above := entries[cut-1].Key, entries[cut].Key; !bytes.Equal(separator, above[:page.SharedLen(below, above)+1]) {
			t.Fatalf("%q is not what parts %q from %q", separator, below, above)
		}
		_, upper, _ := p.Take()
		mould.Halve(lower, cut, upper)
		for n, half := range map[*page.Node][]page.Entry{lower: entries[:cut], upper: entries[cut:]} {
			var drafted page.Node
			s.draft(half).Write(&drafted, 0, len(half))
			if s.expectLeaf(t, p, n, half); n.Used() != drafted.Used() {
				t.Fatalf("a half takes %d bytes, and %d from a draft", n.Used(), drafted.Used())
			}
		}
	})
}

func TestMakeRoomSucceedsWhenADraftWouldFit(t *testing.T) {
	eachRecastLeaf(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand, n *page.Node, entries []page.Entry) {
		for len(entries) > 1 {
			// The leaf is left with a prefix that is too short, or too long for the key.
			gone := random.IntN(2) * (len(entries) - 1)
			n.Remove(gone, gone+1)
			entries = slices.Delete(entries, gone, gone+1)
			e := page.Entry{Key: s.key(random.Uint32()), Value: noise(random, random.IntN(60))}
			e.Key = e.Key[:min(len(e.Key), page.MaxInlineKey, len(e.Key)-random.IntN(2)*random.IntN(len(e.Key)))]
			i, found := slices.BinarySearchFunc(entries, e.Key, byKey)
			if found {
				continue
			}
			grown, before := slices.Insert(slices.Clone(entries), i, e), *n
			fits := s.draft(grown).Fits(0, len(grown))
			if done := n.MakeRoom(e.Key, len(e.Value)); done != fits || !done && *n != before {
				t.Fatalf("room for %q among %d keys: %v, want %v", e.Key, len(entries), done, fits)
			}
			if s.expectLeaf(t, p, n, entries); fits {
				n.Put(i, false, &e)
				s.expectLeaf(t, p, n, grown)
				n.Remove(i, i+1)
			}
		}
	})
}
