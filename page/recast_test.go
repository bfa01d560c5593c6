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

func TestNeighboursShedAndAbsorbTheirEntries(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		lower, upper := guardedNode(t, page.Size), guardedNode(t, page.Size)
		for range 150 {
			entries := s.entries(t, p, random, 4+random.IntN(100))
			d := s.draft(entries)
			cut := 1 + random.IntN(d.Longest(0))
			if cut == len(entries) {
				continue
			}
			end := cut + 1 + random.IntN(d.Longest(cut)-cut)
			d.Write(lower, 0, cut)
			d.Write(upper, cut, end)
			if count := (cut - (end - cut)) / 2; s.layout.Kind == page.Fixed && count != 0 {
				if cut -= count; count > 0 {
					lower.Shed(count, upper, true)
				} else {
					upper.Shed(-count, lower, false)
				}
				s.expectLeaf(t, p, lower, entries[:cut])
				s.expectLeaf(t, p, upper, entries[cut:end])
			}
			fits := d.Fits(0, end) && (s.layout.Kind == page.Fixed || lower.HasInlineKeys() && upper.HasInlineKeys())
			if lower.CanAbsorb(upper) != fits {
				t.Fatalf("%d and %d entries fit one leaf: %v, and CanAbsorb disagrees", cut, end-cut, fits)
			}
			if fits {
				lower.Absorb(upper)
				s.expectLeaf(t, p, lower, entries[:end])
			}
		}
	})
}
