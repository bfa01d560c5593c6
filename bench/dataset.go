package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

// A dataset is an input at one size. Its entries are made on first use, so that
// a filtered run pays only for what it measures.
type dataset[K, V any] struct {
	*session
	place
	traits
	options  []bbtree.Option
	compare  func(a, b K) int
	generate func(r *rand.Rand, n int) ([]K, []V) // up to n entries, in order
	near     func(K) K                            // a key that is likely to be absent

	keys   []K
	values []V
	deal   uint64 // chooses among the random orders
}

func newDataset[K, V any](s *session, p place, t traits, compare func(a, b K) int) *dataset[K, V] {
	return &dataset[K, V]{session: s, place: p, traits: t, compare: compare}
}

// Each use of randomness has its own stream, so filters do not change the data.
const (
	entryStream = iota
	arrivalStream
	shuffleStream
	probeStream
)

func newRand(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(1, stream)) }

func (d *dataset[K, V]) dealer(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(d.deal, stream))
}

// memorable reports whether the CPU's branch predictor could learn a whole pass
// over the entries. If so, repeating one order would flatter the contenders that branch.
func (d *dataset[K, V]) memorable() bool { return d.len() <= 10*thousand }

// dealt returns the nth variant of an order.
func (d *dataset[K, V]) dealt(n int, order func() batch[K, V]) batch[K, V] {
	d.deal = uint64(n)
	defer func() { d.deal = 0 }()
	return order()
}

// len returns the number of entries.
func (d *dataset[K, V]) len() int {
	if d.keys == nil {
		n := d.Size
		if d.most > 0 {
			n = min(n, d.most)
		}
		d.keys, d.values = d.generate(newRand(entryStream), n)
	}
	return len(d.keys)
}

// sampleSize returns the number of operations in a run.
func (d *dataset[K, V]) sampleSize() int { return max(d.sample/max(d.slow, 1), smallest) }

func (d *dataset[K, V]) cell(suite, op, peer string) cell {
	return cell{place: d.at(suite, op), Entries: d.len(), Peer: peer}
}

// A batch is the arguments of a timed loop, which uses those it needs.
type batch[K, V any] struct {
	ranks  []int
	keys   []K
	values []V
	others []K // the end of each range, or the key that leaves a window
}

func (b batch[K, V]) len() int { return len(b.ranks) }

// part returns one of so many equal parts.
func (b batch[K, V]) part(i, parts int) batch[K, V] {
	lo, hi := int(int64(b.len())*int64(i)/int64(parts)), int(int64(b.len())*int64(i+1)/int64(parts))
	part := batch[K, V]{ranks: b.ranks[lo:hi], keys: b.keys[lo:hi], values: b.values[lo:hi]}
	if b.others != nil {
		part.others = b.others[lo:hi]
	}
	return part
}

// pick returns the entries of these ranks. The keys are new copies, made in the
// order of use, so no peer can find a key equal by its address or already cached.
func (d *dataset[K, V]) pick(ranks []int) batch[K, V] {
	b := batch[K, V]{ranks: ranks, keys: d.keysAt(ranks, 0), values: make([]V, len(ranks))}
	for i, rank := range ranks {
		b.values[i] = d.values[rank]
	}
	return b
}

func (d *dataset[K, V]) keysAt(ranks []int, offset int) []K {
	keys := make([]K, len(ranks))
	for i, rank := range ranks {
		keys[i] = d.keys[rank+offset]
	}
	if isIndirect[K]() {
		for i, k := range keys {
			keys[i] = detach(k)
		}
	}
	return keys
}

// Orders in which to visit every entry.

func ascendingRanks(n int) []int {
	ranks := make([]int, n)
	for i := range ranks {
		ranks[i] = i
	}
	return ranks
}

func (d *dataset[K, V]) ascending() batch[K, V] { return d.pick(ascendingRanks(d.len())) }

func (d *dataset[K, V]) descending() batch[K, V] {
	ranks := ascendingRanks(d.len())
	slices.Reverse(ranks)
	return d.pick(ranks)
}

func (d *dataset[K, V]) shuffled() batch[K, V] { return d.pick(d.dealer(shuffleStream).Perm(d.len())) }

// arrival is the order in which the input's keys would come to a program.
func (d *dataset[K, V]) arrival() batch[K, V] {
	r := d.dealer(arrivalStream)
	if !d.inOrder {
		return d.pick(r.Perm(d.len()))
	}
	ranks := ascendingRanks(d.len())
	for late := range slices.Chunk(ranks, 8) {
		r.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	}
	return d.pick(ranks)
}

// sawtooth climbs through the whole range of keys again and again.
func (d *dataset[K, V]) sawtooth() batch[K, V] {
	const teeth = 100
	ranks := make([]int, 0, d.len())
	for tooth := range teeth {
		for rank := tooth; rank < d.len(); rank += teeth {
			ranks = append(ranks, rank)
		}
	}
	return d.pick(ranks)
}

// window is the lower four fifths of the entries, and slide the rest, each with
// the key that leaves the window as it enters.
func (d *dataset[K, V]) window() batch[K, V] { return d.pick(ascendingRanks(d.len() / 5 * 4)) }

func (d *dataset[K, V]) slide() batch[K, V] {
	width := d.len() / 5 * 4
	b := d.pick(ascendingRanks(d.len())[width:])
	b.others = d.keysAt(b.ranks, -width)
	return b
}

// Samples of n operations.

func randomRanks(n, below int) []int {
	r, ranks := newRand(probeStream), make([]int, n)
	for i := range ranks {
		ranks[i] = r.IntN(below)
	}
	return ranks
}

func (d *dataset[K, V]) present(n int) batch[K, V] { return d.pick(randomRanks(n, d.len())) }

// absent keys lie beside present ones, where they are hardest to tell apart.
func (d *dataset[K, V]) absent(n int) batch[K, V] {
	// Going through the ranks in order keeps the check for absence in the cache.
	ranks := randomRanks(n, d.len())
	slices.Sort(ranks)
	var missing []pair[K, V]
	for _, rank := range ranks {
		k := d.near(d.keys[rank])
		if _, found := slices.BinarySearchFunc(d.keys, k, d.compare); !found {
			missing = append(missing, pair[K, V]{k, d.values[rank]})
		}
	}
	if len(missing) == 0 {
		must(fmt.Errorf("found no absent keys beside those of %s", d.Input))
	}
	b := batch[K, V]{ranks: newRand(shuffleStream).Perm(n), keys: make([]K, n), values: make([]V, n)}
	for i, j := range b.ranks {
		p := missing[j%len(missing)]
		b.keys[i], b.values[i] = detach(p.key), p.value
	}
	return b
}

// skewed keys are present, and popular by Zipf's law.
func (d *dataset[K, V]) skewed(n int) batch[K, V] {
	byPopularity := randomRanks(d.len(), d.len())
	zipf, ranks := rand.NewZipf(newRand(shuffleStream), 1.01, 1, uint64(d.len()-1)), make([]int, n)
	for i := range ranks {
		ranks[i] = byPopularity[zipf.Uint64()]
	}
	return d.pick(ranks)
}

// rewritten are present keys with the values of other keys.
func (d *dataset[K, V]) rewritten(n int) batch[K, V] {
	b := d.present(n)
	slices.Reverse(b.values)
	return b
}

const rangeLength = 64

func (d *dataset[K, V]) ranges(n int) batch[K, V] {
	b := d.pick(randomRanks(n, d.len()-rangeLength))
	b.others = d.keysAt(b.ranks, rangeLength)
	return b
}
