package main

import "github.com/offheap-go/bbtree/bbtree/unsync"

// unsyncRanks returns the loops of the faces that count their entries.
func unsyncRanks[K, V any](m *unsync.Map[K, V]) loops[K, V] {
	return loops[K, V]{
		"at": func(b batch[K, V]) (sum uint64) {
			for _, rank := range b.ranks {
				k, v, _ := m.At(rank)
				sum += mark(k) + mark(v)
			}
			return sum
		},
		"rank": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				rank, _ := m.Rank(k)
				sum += uint64(rank)
			}
			return sum
		},
	}
}
