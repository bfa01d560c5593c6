package main

import (
	"cmp"

	"github.com/dgraph-io/ristretto/v2/z"
	"github.com/google/btree"
)

// otherPeers are shown beside tidwall's map on the main inputs, whose values
// need no copying. Only integers are worth their time at the largest size.
func otherPeers[K cmp.Ordered, V any](d *dataset[K, V]) []*contender[K, V] {
	if !d.main || d.Size > million && isIndirect[K]() {
		return nil
	}
	peers := []*contender[K, V]{
		{name: "google", runs: only("hit", "miss", "insert", "delete", "scan"), open: openGoogle[K, V]},
		{name: "builtin", runs: only("hit", "miss", "insert", "delete"), open: openBuiltin[K, V]},
	}
	if open, ok := any(openRistretto).(func() *instance[K, V]); ok {
		peers = append(peers, &contender[K, V]{name: "ristretto", runs: only("hit", "miss", "insert"), open: open})
	}
	return peers
}

func openGoogle[K cmp.Ordered, V any]() *instance[K, V] {
	const degree = 32 // as in its own benchmarks
	m := btree.NewG(degree, func(a, b pair[K, V]) bool { return a.key < b.key })
	copyKeys := isIndirect[K]()
	return &instance[K, V]{len: m.Len, clear: func() { m.Clear(false) }, loops: loops[K, V]{
		"get": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				if p, ok := m.Get(pair[K, V]{key: k}); ok {
					sum += 1 + mark(p.value)
				}
			}
			return sum
		},
		"scan": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				m.Ascend(func(p pair[K, V]) bool {
					sum += mark(copyIf(copyKeys, p.key)) + mark(p.value)
					return true
				})
			}
			return sum
		},
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.ReplaceOrInsert(pair[K, V]{k, b.values[i]})
			}
			return uint64(m.Len())
		},
		"delete": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				_, existed := m.Delete(pair[K, V]{key: k})
				sum += count(existed)
			}
			return sum
		},
	}}
}

func openBuiltin[K comparable, V any]() *instance[K, V] {
	m := map[K]V{}
	return &instance[K, V]{len: func() int { return len(m) }, clear: func() { m = map[K]V{} }, loops: loops[K, V]{
		"get": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				if v, ok := m[k]; ok {
					sum += 1 + mark(v)
				}
			}
			return sum
		},
		"scan": func(batch[K, V]) (sum uint64) { // only to warm the caches
			for _, v := range m {
				sum += mark(v)
			}
			return sum
		},
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m[k] = b.values[i]
			}
			return uint64(len(m))
		},
		"delete": func(b batch[K, V]) uint64 {
			before := len(m)
			for _, k := range b.keys {
				delete(m, k)
			}
			return uint64(before - len(m))
		},
	}}
}

// openRistretto opens a z.Tree, which neither deletes single keys nor knows its length.
func openRistretto() *instance[uint64, uint64] {
	m, stored := z.NewTree("bench"), 0
	return &instance[uint64, uint64]{
		len:   func() int { return stored },
		clear: func() { m.Reset(); stored = 0 },
		close: func() { must(m.Close()) },
		loops: loops[uint64, uint64]{
			"get": func(b batch[uint64, uint64]) (sum uint64) {
				for _, k := range b.keys {
					if v := m.Get(k); v != 0 {
						sum += 1 + mark(v)
					}
				}
				return sum
			},
			"scan": func(batch[uint64, uint64]) (sum uint64) { // only to warm the caches
				m.IterateKV(func(_, v uint64) uint64 { sum += mark(v); return 0 })
				return sum
			},
			"set": func(b batch[uint64, uint64]) uint64 {
				for i, k := range b.keys {
					m.Set(k, b.values[i])
				}
				stored += b.len()
				return uint64(stored)
			},
		},
	}
}
