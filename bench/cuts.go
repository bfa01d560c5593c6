package main

import (
	"cmp"

	"github.com/tidwall/btree"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// The sets suite has the operations on whole collections: here, those of maps.

type collections[K cmp.Ordered] struct{ *dataset[K, uint64] }

func runSets[K cmp.Ordered](d *dataset[K, uint64]) {
	c := collections[K]{d}
	if d.Size <= million || d.sizes != nil {
		c.cutsAndJoins()
		c.setAlgebra()
	}
	if d.wants("sets", "cut", "cut-warm") && d.isLargest() && d.Input == "uniform" {
		c.cutAgainstScan()
	}
}

// versus races us against tidwall, whose work counts as ops operations.
func (c collections[K]) versus(op string, ops int, ours, theirs entrant) {
	c.versusIn(max(c.sampleSize()/max(c.len(), ops)/2, 1), op, ops, ours, theirs)
}

// versusIn is versus with so many turns in a run.
func (c collections[K]) versusIn(turns int, op string, ops int, ours, theirs entrant) {
	if c.wants("sets", op) {
		c.repeatContest(c.cell("sets", op, tidwall), ops, turns, ours.named("ours"), theirs.named(tidwall))
	}
}

// turns returns an entrant that is told how often it has been prepared.
func turns(prepare func(turn int), work func(turn int) uint64) entrant {
	turn := 0
	return timed(func() uint64 { return work(turn) }).after(func() { turn++; prepare(turn) })
}

func (c collections[K]) cutsAndJoins() {
	if !c.wants("sets", "splitoff", "append", "merge", "clone", "snapshot", "snapshot-write", "deleterange", "deletefunc", "extract") {
		return
	}
	n, sorted, copyKeys := c.len(), c.ascending(), isIndirect[K]()
	type entry = pair[K, uint64]
	// Of tidwall's trees, only BTreeG deletes in bulk.
	newTree := func() *btree.BTreeG[entry] {
		return btree.NewBTreeGOptions(func(a, b entry) bool { return a.key < b.key }, btree.Options{NoLocks: true})
	}
	ours, ourOther := unsync.New[K, uint64](), unsync.New[K, uint64]()
	defer func() { must(ours.Close()); must(ourOther.Close()) }()
	var tree *btree.BTreeG[entry]
	var theirs, theirOther *btree.Map[K, uint64]

	// Each of these deals the entries to two new maps.
	deal := func(toOther func(rank int) bool) (forUs, forThem func()) {
		return func() {
				ours.Clear()
				ourOther.Clear()
				for i, k := range sorted.keys {
					if toOther(i) {
						ourOther.Set(k, sorted.values[i])
					} else {
						ours.Set(k, sorted.values[i])
					}
				}
			}, func() {
				theirs, theirOther = new(btree.Map[K, uint64]), new(btree.Map[K, uint64])
				for i, k := range sorted.keys {
					if toOther(i) {
						theirOther.Load(k, sorted.values[i])
					} else {
						theirs.Load(k, sorted.values[i])
					}
				}
			}
	}
	fillOurs, fillTheirs := deal(func(int) bool { return false })
	fillTree := func() {
		tree = newTree()
		for i, k := range sorted.keys {
			tree.Load(entry{k, sorted.values[i]})
		}
	}
	first, last := entry{key: c.keys[0]}, entry{key: c.keys[n-1]}

	c.versus("splitoff", 1, timed(func() uint64 {
		ourOther = ours.SplitOff(c.keys[n/2])
		return uint64(ourOther.Len())
	}).after(func() { fillOurs(); must(ourOther.Close()) }), timed(func() uint64 {
		upper := newTree()
		removed := tree.DeleteRange(entry{key: c.keys[n/2]}, last, &btree.DeleteRangeOptions{MaxInclusive: true})
		removed.Scan(func(e entry) bool { upper.Load(e); return true })
		return uint64(upper.Len())
	}).after(fillTree))

	// Half the entries, from a place that differs in each turn, as what a cut meets does.
	// The bounds are copied beforehand, or whoever went first would bring them into the cache.
	var lo, hi K
	half := func(turn int) { at := n/8 + turn*7919%(n/4); lo, hi = detach(c.keys[at]), detach(c.keys[at+n/2]) }
	c.versus("deleterange", 1, turns(func(turn int) { fillOurs(); half(turn) }, func(int) uint64 {
		ours.DeleteRange(ours.Range(lo, hi))
		return uint64(ours.Len())
	}), turns(func(turn int) { fillTree(); half(turn) }, func(int) uint64 {
		tree.DeleteRange(entry{key: lo}, entry{key: hi}, &btree.DeleteRangeOptions{NoReturn: true})
		return uint64(tree.Len())
	}))

	// Which half goes differs in each turn too, or the branch predictor would learn it.
	var salt uint64
	reseed := func(turn int) { salt = newRand(uint64(turn)).Uint64() | 1 }
	doomed := func(_ K, v uint64) bool { return v*salt>>63 == 0 }
	deleteAscend := func() entrant {
		return turns(func(turn int) { reseed(turn); fillTree() }, func(int) (sum uint64) {
			tree.DeleteAscend(first, func(e entry) btree.Action {
				if !doomed(copyIf(copyKeys, e.key), e.value) {
					return btree.Keep
				}
				sum++
				return btree.Delete
			})
			return sum
		})
	}
	refill := func(turn int) { reseed(turn); fillOurs() }
	c.versus("deletefunc", n, turns(refill, func(int) uint64 { return uint64(ours.DeleteFunc(doomed)) }), deleteAscend())
	c.versus("extract", n, turns(refill, func(int) (sum uint64) {
		for range ours.Extract(ours.Span(), doomed) {
			sum++
		}
		return sum
	}), deleteAscend())

	join := func(int) uint64 { ours.Append(ourOther); return uint64(ours.Len()) }
	forUs, forThem := deal(func(rank int) bool { return rank >= n/2 })
	c.versus("append", 1, entrant{work: join}.after(forUs), timed(func() uint64 {
		theirOther.Scan(func(k K, v uint64) bool { theirs.Load(k, v); return true })
		return uint64(theirs.Len())
	}).after(forThem))
	forUs, forThem = deal(func(rank int) bool { return doomed(sorted.keys[rank], sorted.values[rank]) })
	c.versus("merge", n, turns(func(turn int) { reseed(turn); forUs() }, join),
		turns(func(turn int) { reseed(turn); forThem() }, func(int) uint64 {
			theirOther.Scan(func(k K, v uint64) bool { theirs.Set(k, v); return true })
			return uint64(theirs.Len())
		}))

	fillOurs()
	fillTheirs()
	c.versus("clone", n, timed(func() uint64 {
		ourOther = ours.Clone()
		return uint64(ourOther.Len())
	}).after(func() { must(ourOther.Close()) }), timed(func() uint64 {
		clone := new(btree.Map[K, uint64])
		theirs.Scan(func(k K, v uint64) bool { clone.Load(k, v); return true })
		return uint64(clone.Len())
	}))
	c.snapshots(ours, theirs)
}

// snapshots pairs Snapshot with tidwall's lazy Copy: alone, and with the write that
// pays for it and Close. What the collector later does with a copy is not timed.
func (c collections[K]) snapshots(ours *unsync.Map[K, uint64], theirs *btree.Map[K, uint64]) {
	// Short turns, since both allocate, and a long one would get a whole run's page faults.
	const count = 100
	all := c.present(c.sampleSize())
	keys := func(turn int) []K { return all.keys[turn%(all.len()/count)*count:][:count] }
	// Both are on the heap, as a copy that is put to use would be.
	snapshots, copies := make([]*bbtree.Snapshot[K, uint64], count), make([]*btree.Map[K, uint64], count)
	closeAll := func() {
		for _, s := range snapshots {
			if s != nil {
				must(s.Close())
			}
		}
	}
	for _, op := range []string{"snapshot", "snapshot-write"} {
		write := op == "snapshot-write"
		c.versusIn(all.len()/count, op, count, turns(func(int) { closeAll() }, func(turn int) (sum uint64) {
			for i, k := range keys(turn) {
				snapshots[i] = ours.Snapshot()
				if sum += uint64(snapshots[i].Len()); write {
					ours.Set(k, uint64(i))
					must(snapshots[i].Close())
				}
			}
			return sum
		}), turns(func(int) { clear(copies) }, func(turn int) (sum uint64) {
			for i, k := range keys(turn) {
				copies[i] = theirs.Copy()
				if sum += uint64(copies[i].Len()); write {
					theirs.Set(k, uint64(i))
				}
			}
			return sum
		}))
	}
}

// cutAgainstScan times a cut at the middle: cold, after a scan that empties the
// caches, and warm, after other cuts.
func (c collections[K]) cutAgainstScan() {
	lower, upper := unsync.New[K, uint64](), unsync.New[K, uint64]()
	defer func() { must(lower.Close()); must(upper.Close()) }()
	lower.Insert(c.ascending().all())
	rejoin := func() { lower.Append(upper) }
	cut := timed(func() uint64 {
		upper = lower.SplitOff(c.keys[c.len()/2])
		return uint64(lower.Len() + upper.Len())
	}).after(func() { rejoin(); must(upper.Close()) })
	scan := timed(func() (entries uint64) {
		for range lower.All() {
			entries++
		}
		return entries
	}).after(rejoin)
	warmCut := cut.after(func() {
		for range 3 {
			cut.prepare(0)
			cut.work(0)
		}
		cut.prepare(0)
	})
	if c.wants("sets", "cut") {
		c.contest(c.cell("sets", "cut", ""), 1, cut.named("cut"), scan.named("scan"))
	}
	if c.wants("sets", "cut-warm") {
		c.contest(c.cell("sets", "cut-warm", ""), 1, warmCut.named("cut"), scan.named("scan"))
	}
}
