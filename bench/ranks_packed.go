// Code generated from ranks_unsync.go by gen. DO NOT EDIT.

package main

import "github.com/offheap-go/bbtree/bbtree/packed"

// packedRanks returns the loops of the faces that count their entries.
func packedRanks[K, V any](m *packed.Map[K, V]) loops[K, V] {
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
