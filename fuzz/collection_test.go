package fuzz

import (
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
	"github.com/offheap-go/bbtree/simd"
)

// collectionOperations move entries between the map and others, which they close.
func (r *run[K, V]) collectionOperations() []operation {
	checked := func(do func()) func() {
		return func() {
			do()
			r.expectWhole(r.m, r.want)
			if r.flip() { // or no estimate of slots would outlive its step
				r.expectNoLeak()
			}
		}
	}
	return []operation{
		{"SplitOff", 3, checked(r.splitOff)},
		{"split and shuffle", 2, checked(r.shuffle)},
		{"Append", 4, checked(r.appendOther)},
		{"Clone", 1, checked(r.clone)},
		{"Extract", 3, checked(r.extract)},
		{"cut out", 2, checked(r.deleteRange)},
		{"loop that cuts", 2, checked(r.loopAndCut)},
	}
}

// A part is another map, with its model.
type part[K any, V comparable] struct {
	m    *unsync.Map[K, V]
	want *model[K, V]
}

func (r *run[K, V]) whole() part[K, V] { return part[K, V]{r.unsync(), r.want} }

// attempt reports whether a write went through.
func (r *run[K, V]) attempt(write func()) bool {
	return r.stored(func() (err error) {
		defer catchRefusal(&err)
		write()
		return nil
	}())
}

// expectNoLeak compares the slots that the arena has given out, those that the
// map counts, and those that it links, which are what a clone copies.
func (r *run[K, V]) expectNoLeak() {
	used := r.m.Stats().UsedBytes
	r.expect("the map's bytes against the arena's", used, r.arena.Stats().UsedBytes)
	if len(r.frozen) == 0 && len(r.want.pairs) > 0 {
		r.attempt(func() {
			clone := r.unsync().Clone()
			r.expect("the map's bytes against its clone's", used, clone.Stats().UsedBytes)
			r.must(clone.Close())
		})
	}
}

// split returns an empty part if the limit refuses it.
func (r *run[K, V]) split(from part[K, V], k K) part[K, V] {
	rest := part[K, V]{want: &model[K, V]{compare: r.compare}}
	if r.attempt(func() { rest.m = from.m.SplitOff(k) }) {
		i, _ := from.want.search(k)
		from.want.pairs, rest.want.pairs = from.want.pairs[:i], slices.Clone(from.want.pairs[i:])
	} else {
		rest.m = unsync.New[K, V](r.options()...)
	}
	r.expectPart(from)
	r.expectPart(rest)
	return rest
}

func (r *run[K, V]) join(to, from part[K, V]) {
	if r.attempt(func() { to.m.Append(from.m) }) {
		for _, p := range from.want.pairs {
			to.want.set(p.key, p.value)
		}
		from.want.pairs = nil
	}
	r.expectPart(to)
	r.expectPart(from)
}

// expectPart is expectWhole without Stats, which would count the slots.
func (r *run[K, V]) expectPart(p part[K, V]) {
	r.must(p.m.Check())
	r.expectPairs("All", p.m.All(), p.want.pairs)
}

func (r *run[K, V]) fill(p part[K, V], keys []K) {
	for _, k := range keys {
		if v := r.newValue(); r.attempt(func() { p.m.Set(k, v) }) {
			p.want.set(k, v)
		}
	}
}

// splitOff writes to both halves, and mostly puts them together again.
func (r *run[K, V]) splitOff() {
	rest := r.split(r.whole(), r.anyKey())
	if r.flip() {
		r.fill(rest, r.keyRun(6))
		r.fill(r.whole(), r.keyRun(6))
	}
	if r.flip() {
		r.expect("the halves' bytes", r.m.Stats().UsedBytes+rest.m.Stats().UsedBytes, r.arena.Stats().UsedBytes)
	}
	if r.intn(4) > 0 {
		r.join(r.whole(), rest)
	}
	r.must(rest.m.Close())
}

// shuffle cuts the map in pieces, and joins them in any order.
func (r *run[K, V]) shuffle() {
	keys := []K{r.anyKey(), r.anyKey(), r.anyKey(), r.anyKey()}
	slices.SortFunc(keys, r.compare)
	var parts []part[K, V]
	for _, k := range slices.Backward(keys) {
		parts = append(parts, r.split(r.whole(), k))
	}
	for len(parts) > 0 {
		i := r.intn(len(parts))
		from, to := parts[i], r.whole()
		if parts = slices.Delete(parts, i, i+1); len(parts) > 0 && r.intn(4) > 0 {
			to = parts[max(i-r.intn(2), 0)%len(parts)]
		}
		r.join(to, from)
		r.must(from.m.Close())
	}
}

// appendOther appends a map that may overlap, have a snapshot, or be in another arena.
func (r *run[K, V]) appendOther() {
	opts := r.options()
	if r.intn(4) == 0 {
		elsewhere := arena.New()
		defer elsewhere.Close()
		opts = append(opts, bbtree.WithArena(elsewhere))
	}
	other := part[K, V]{unsync.New[K, V](opts...), &model[K, V]{compare: r.compare}}
	defer other.m.Close()
	keys := r.keyRun(12)
	if n := len(r.want.pairs); n > 0 && r.flip() {
		least, greatest, above := r.want.pairs[0].key, r.want.pairs[n-1].key, r.flip()
		keys = slices.DeleteFunc(keys, func(k K) bool {
			return above && r.compare(k, greatest) <= 0 || !above && r.compare(k, least) >= 0
		})
	}
	r.fill(other, keys)
	if r.intn(4) == 0 {
		snapshot := other.m.Snapshot()
		defer snapshot.Close() // a cleanup could still be freeing slots when they are counted
		defer r.expectWhole(snapshot, other.want.clone())
	}
	r.join(r.whole(), other)
	r.fill(r.whole(), r.keyRun(8))
	r.fill(other, r.keyRun(4))
	r.expectPart(other)
}

func (r *run[K, V]) clone() {
	clone := part[K, V]{want: r.want.clone()}
	if r.attempt(func() { clone.m = r.unsync().Clone() }) {
		r.fill(clone, r.keyRun(8))
		r.deletes()
		r.expectWhole(clone.m, clone.want)
		r.must(clone.m.Close())
	}
}

// extract's function and loop both write, and both see every removal so far.
func (r *run[K, V]) extract() {
	span, keep := r.anySpan(r.m)
	left, spared, period, kind := 1+r.size(12), 2+r.size(7), 1+r.size(10), r.intn(5)
	next, ok := r.want.end(1, keep)
	shown := 0
	pick := func(k K, v V) bool {
		r.expectEntry("Extract's function", answerOf(k, v, true), next, ok)
		if shown++; shown%period == 0 && shown < 2*r.keys {
			r.writeNear(k, 1, kind)
		}
		next, ok = r.want.neighbour(k, 1, false, keep)
		return shown%spared != 0
	}
	for k, v := range r.unsync().Extract(span, pick) {
		r.expectValue("Extract", r.want, k, v, true)
		r.want.delete(k)
		r.expect("Len inside Extract", r.m.Len(), len(r.want.pairs))
		if left--; left == 0 {
			return
		}
		if left%period == 0 {
			r.writeNear(k, 1, kind)
		}
		next, ok = r.want.neighbour(k, 1, false, keep)
	}
	r.expect("Extract ended early", ok, false)
}

// loopAndCut moves entries from under loops over the map and over its other half.
func (r *run[K, V]) loopAndCut() {
	halves := []part[K, V]{r.whole(), r.split(r.whole(), r.anyKey())}
	walked, other := halves[0], halves[1]
	if r.flip() {
		walked, other = other, walked
	}
	seq, step := walked.m.All(), 1
	if r.flip() {
		seq, step = walked.m.Backward(), -1
	}
	all, countdown := func(K) bool { return true }, r.size(9)
	next, ok := walked.want.end(step, all)
	for k, v := range seq {
		r.expectEntry("loop", answerOf(k, v, true), next, ok)
		if countdown--; countdown == 0 {
			r.moveBetween(walked, other)
		}
		next, ok = walked.want.neighbour(k, step, false, all)
	}
	r.expect("the loop ended early", ok, false)
	r.join(halves[0], halves[1])
	r.must(halves[1].m.Close())
}

func (r *run[K, V]) moveBetween(a, b part[K, V]) {
	switch r.intn(3) {
	case 0:
		r.join(a, b)
	case 1:
		r.join(b, a)
	case 2:
		cut := r.split(a, r.key(r.intn(r.keys)))
		r.join(b, cut)
		r.must(cut.m.Close())
	}
}

// A collector is a shape that can play mostly cuts and joins.
type collector interface {
	collect(t *testing.T, limit int64, choices *script)
}

func (s shape[K, V]) collect(t *testing.T, limit int64, choices *script) {
	r := &run[K, V]{script: choices, shape: s, kernels: simd.Level(), limit: limit, t: t, arena: arena.New()}
	defer r.arena.Close()
	r.m, r.want = newFace[K, V](false, r.options()...), &model[K, V]{compare: s.compare}
	operations := slices.Concat(r.collectionOperations(), r.snapshotOperations(), []operation{
		{"Insert", 1, r.insert}, {"cursor", 1, r.moveCursor}, {"close the snapshots", 1, r.closeSnapshots},
	})
	for len(r.rest) > 0 && r.serial < 2*maxWrites {
		op := operations[r.intn(len(operations))]
		if len(r.want.pairs) < r.keys/2 && r.flip() {
			op = operation{"Insert", 1, r.insert}
		}
		r.history = append(r.history, op.name)
		op.do()
	}
	r.finish()
}

func (r *run[K, V]) closeSnapshots() {
	for len(r.frozen) > 0 {
		r.closeSnapshot(0)
	}
}

func FuzzCollection(f *testing.F) {
	shapes := slices.Concat(fixedShapes, slottedShapes)
	length := 500
	if testing.Short() {
		length = 100
	}
	for i := range shapes {
		f.Add(uint8(i), uint8(0), seededScript(uint64(200+i), length))
		f.Add(uint8(i), uint8(8+4*i), seededScript(uint64(300+i), length))
	}
	f.Fuzz(func(t *testing.T, shape, limitSlots uint8, data []byte) {
		shapes[int(shape)%len(shapes)].(collector).collect(t, int64(limitSlots)*arena.SlotSize, &script{data})
	})
}
