package page_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

// A pool is a sink with a number of slots left.
type pool struct {
	*arena.Arena
	left int
}

var errNoSlot = errors.New("no slot is left")

func newPool(t *testing.T) *pool {
	p := &pool{arena.New(), 1 << 30}
	t.Cleanup(func() { p.Close() })
	return p
}

func (p *pool) Take() (arena.Slot, *page.Node, error) {
	if p.left--; p.left < 0 {
		return 0, nil, errNoSlot
	}
	slot, floor, err := p.Alloc(false)
	if err != nil {
		return 0, nil, err
	}
	n := page.At(p.Table(), slot)
	n.Claim(floor, 1, 0)
	return slot, n, nil
}

func (p *pool) Done(arena.Slot, *page.Node) error { return nil }

// A sampler makes random entries for one layout.
type sampler struct {
	name   string
	layout page.Layout
	key    func(n uint32) []byte
}

func fixedSampler(keyWidth, valueWidth int) sampler {
	return sampler{fmt.Sprintf("fixed %d+%d", keyWidth, valueWidth), page.LayoutFor(keyWidth, valueWidth), func(n uint32) []byte {
		return binary.BigEndian.AppendUint64(nil, uint64(n/2%150)<<(n%2*56))[8-keyWidth:]
	}}
}

func slottedSampler(prefixLen int) sampler {
	return sampler{fmt.Sprint("slotted after ", prefixLen), page.LayoutFor(-1, -1), func(n uint32) []byte {
		return fmt.Appendf(nil, "%s%s%b", strings.Repeat("p", prefixLen), strings.Repeat("\x00", int(n%3*4)), n/3%64)
	}}
}

func eachSampler(t *testing.T, test func(*testing.T, sampler, *pool, *rand.Rand)) {
	for _, s := range []sampler{
		fixedSampler(8, 8), fixedSampler(8, 0), fixedSampler(1, 1), fixedSampler(3, 5), fixedSampler(8, 128),
		slottedSampler(0), slottedSampler(20), slottedSampler(246), slottedSampler(1200),
	} {
		for _, kernels := range simd.Available() {
			t.Run(s.name+"/"+kernels.String(), func(t *testing.T) {
				defer simd.Use(kernels)()
				test(t, s, newPool(t), rand.New(rand.NewPCG(1, 1)))
			})
		}
	}
}

func noise(random *rand.Rand, length int) []byte {
	data := make([]byte, length)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func (s sampler) entry(t *testing.T, p *pool, random *rand.Rand) page.Entry {
	length := int(s.layout.ValueWidth)
	if s.layout.Kind == page.Slotted {
		length = []int{0, 0, 1, 8, 8, 8, 60, 290 + random.IntN(40)}[random.IntN(8)]
	}
	e := page.Entry{Key: s.key(random.Uint32()), Value: noise(random, length)}
	var keyErr, valueErr error
	if page.KeySpills(len(e.Key)) {
		e.KeyRef, keyErr = page.WriteChain(p, e.Key)
	}
	if page.ValueSpills(len(e.Key), length) {
		e.ValueRef, valueErr = page.WriteChain(p, e.Value)
	}
	if err := errors.Join(keyErr, valueErr); err != nil {
		t.Fatal(err)
	}
	return e
}

func byKey(e page.Entry, key []byte) int { return bytes.Compare(e.Key, key) }

// entries returns up to count entries in order.
func (s sampler) entries(t *testing.T, p *pool, random *rand.Rand, count int) (sorted []page.Entry) {
	for range count {
		e := s.entry(t, p, random)
		if i, found := slices.BinarySearchFunc(sorted, e.Key, byKey); !found {
			sorted = slices.Insert(sorted, i, e)
		}
	}
	return sorted
}

func (s sampler) draft(entries []page.Entry) *page.Draft {
	d := new(page.Draft)
	d.Reset(s.layout, 0)
	for i := range entries {
		d.Insert(i, &entries[i])
	}
	return d
}

// leaf makes n a leaf of random entries, and returns them.
func (s sampler) leaf(t *testing.T, p *pool, random *rand.Rand, n *page.Node) []page.Entry {
	entries := s.entries(t, p, random, 1+random.IntN(150))
	d := s.draft(entries)
	end := d.Longest(0)
	d.Write(n, 0, end)
	return entries[:end]
}

func (s sampler) expectLeaf(t *testing.T, p *pool, n *page.Node, want []page.Entry) {
	t.Helper()
	if err := n.Validate(s.layout, 0); err != nil || n.Count() != len(want) || n.Used() > page.Size {
		t.Fatalf("a leaf of %d entries has %d, in %d bytes: %v", len(want), n.Count(), n.Used(), err)
	}
	for i, e := range want {
		value, ref := n.Value(i)
		index, found := n.Search(p.Table(), e.Key)
		key := n.Key(p.Table(), i, nil)
		if !found || index != i || !bytes.Equal(key, e.Key) || !bytes.Equal(ref.Append(p.Table(), value), e.Value) {
			t.Fatalf("entry %d is %q: %q, want %q: %q; Search gives %d, %v", i, key, value, e.Key, e.Value, index, found)
		}
	}
}

// guardedNode returns a node that has that many readable bytes after it.
func guardedNode(t *testing.T, overrun int) *page.Node {
	memory := guardpage.New(t)
	return (*page.Node)(unsafe.Pointer(&memory[len(memory)-page.Size-overrun]))
}

func TestEditsAgainstASlice(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n, refusals := guardedNode(t, 64), 0
		for range 10 {
			want := s.leaf(t, p, random, n)
			for range 300 {
				e := s.entry(t, p, random)
				i, found := slices.BinarySearchFunc(want, e.Key, byKey)
				if index, has := n.Search(p.Table(), e.Key); index != i || has != found {
					t.Fatalf("Search(%q) = %d, %v, want %d, %v", e.Key, index, has, i, found)
				}
				switch {
				case !n.Accepts(i, found, &e):
					refusals++
					from := random.IntN(len(want) + 1)
					to := min(from+1<<random.IntN(4), len(want))
					n.Remove(from, to)
					want = slices.Delete(want, from, to)
				case found:
					n.Put(i, true, &e)
					want[i] = e
				default:
					n.Put(i, false, &e)
					want = slices.Insert(want, i, e)
				}
				s.expectLeaf(t, p, n, want)
			}
		}
		if refusals == 0 {
			t.Error("the leaf was never full")
		}
	})
}

func TestCutsFitAndAreParted(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n := guardedNode(t, 0)
		for round := range 40 {
			entries, from := s.entries(t, p, random, 1+random.IntN(250)), 0
			d := s.draft(entries)
			for _, to := range d.Cuts(nil, page.Bias(round%3)) {
				d.Write(n, from, to)
				s.expectLeaf(t, p, n, entries[from:to])
				if from > 0 {
					separator := d.Separator(p.Table(), from)
					if byKey(entries[from-1], separator) >= 0 || byKey(entries[from], separator) < 0 {
						t.Fatalf("%q does not part %q from %q", separator, entries[from-1].Key, entries[from].Key)
					}
				}
				from = to
			}
			if from != len(entries) {
				t.Fatalf("the cuts cover %d entries of %d", from, len(entries))
			}
		}
	})
}

// A reader that races a writer sees anything, and finds out only afterwards.
func TestReadingGarbageStaysInBounds(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n, table, sound := guardedNode(t, page.Size), p.Table(), new(page.Node)
		for round := range 1000 {
			if round%50 == 0 {
				s.leaf(t, p, random, sound)
			}
			*n = *sound
			for range 1 << random.IntN(12) {
				n.Bytes()[random.IntN(32<<random.IntN(6))] = byte(random.Uint32())
			}
			key, i := s.key(random.Uint32()), random.IntN(n.Count()+1)
			index, _ := n.Search(table, key)
			value, _ := n.Value(i)
			if index < 0 || index > 255 || len(value) > page.Size || len(n.Key(table, i, nil)) > entry.MaxKey {
				t.Fatalf("round %d: Search gives %d, and entry %d has %d bytes", round, index, i, len(value))
			}
			n.AppendKey(table, new(page.KeySpace)[:0], i)
			n.Edge(i)
			n.Used()
			n.EndsBelow(table, key)
			n.SparseWithout(i, i+1)
			for range n.Chains(0, n.Count()) {
			}
			batch := entry.Batch{KeyWidth: int(s.layout.KeyWidth), ValueWidth: int(s.layout.ValueWidth)}
			n.CopyOut(table, &batch, i, round%2*2-1, 1+random.IntN(5), false)
			if n.Validate(s.layout, 0) == nil {
				s.expectEditable(t, n, p, random)
			}
		}
	})
}

// expectEditable holds Validate to its promise.
func (s sampler) expectEditable(t *testing.T, n *page.Node, p *pool, random *rand.Rand) {
	if n.Count() > 0 {
		n.Remove(0, 1)
	}
	e := s.entry(t, p, random)
	if i, found := n.Search(p.Table(), e.Key); n.Accepts(i, found, &e) {
		n.Put(i, found, &e)
	}
	if err := n.Validate(s.layout, 0); err != nil {
		t.Fatalf("editing a node that was valid: %v", err)
	}
}

func TestValidateRefusesAnotherNode(t *testing.T) {
	eachSampler(t, func(t *testing.T, s sampler, p *pool, random *rand.Rand) {
		n := new(page.Node)
		s.leaf(t, p, random, n)
		wrongLevel, wrongLayout := n.Validate(s.layout, 1), n.Validate(page.LayoutFor(2, 2), 0)
		n.Bytes()[page.CountAt] = 255
		for what, err := range map[string]error{"level": wrongLevel, "layout": wrongLayout, "count": n.Validate(s.layout, 0)} {
			if err == nil {
				t.Errorf("the wrong %s is valid", what)
			}
		}
	})
}

func TestChecksumCoversEveryByteAndThePlace(t *testing.T) {
	n := new(page.Node)
	copy(n.Bytes()[:], noise(rand.New(rand.NewPCG(1, 1)), page.Size))
	n.Seal(7)
	if n.Checksum(7) != n.Link || n.Checksum(8) == n.Link {
		t.Fatal("the checksum does not tell the slot's place")
	}
	for i := range n.Bytes() {
		if n.Bytes()[i] ^= 0x10; n.Checksum(7) == n.Link {
			t.Errorf("byte %d is not covered", i)
		}
		n.Bytes()[i] ^= 0x10
	}
}

// Drafts are pooled among all maps, and a node's free space reaches its file.
func TestWriteLeavesNothingOfAnEarlierDraft(t *testing.T) {
	layout, secret := page.LayoutFor(-1, -1), bytes.Repeat([]byte("secret"), 50)
	var d page.Draft
	d.Reset(layout, 0)
	d.Insert(0, &page.Entry{Value: secret})
	d.Reset(layout, 0)
	d.Insert(0, &page.Entry{Key: []byte("k"), Value: []byte("v")})
	var n page.Node
	if d.Write(&n, 0, 1); bytes.Contains(n.Bytes()[:], secret[:6]) {
		t.Errorf("the node holds %q", bytes.Trim(n.Bytes()[:], "\x00"))
	}
}
