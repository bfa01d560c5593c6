// Code generated from reads_unsync.go by gen. DO NOT EDIT.

package main

import "github.com/offheap-go/bbtree/bbtree/packed"

// packedReads returns the loops that read. Each face has its own copy, made by
// go generate, since a shared one would call the map through an interface.
func packedReads[K, V any](m *packed.Map[K, V]) loops[K, V] {
	values, found := make([]V, groupSize), make([]bool, groupSize)
	return loops[K, V]{
		"get": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				if v, ok := m.Get(k); ok {
					sum += 1 + mark(v)
				}
			}
			return sum
		},
		"getmany": func(b batch[K, V]) (sum uint64) {
			for lo := 0; lo < len(b.keys); lo += groupSize {
				keys := b.keys[lo:min(lo+groupSize, len(b.keys))]
				m.GetMany(keys, values, found)
				for i := range keys {
					if found[i] {
						sum += 1 + mark(values[i])
					}
				}
			}
			return sum
		},
		"min": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.Min()
				sum += mark(k) + mark(v)
			}
			return sum
		},
		"ceiling": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				if k, v, ok := m.From(bound).Min(); ok {
					sum += mark(k) + mark(v)
				}
			}
			return sum
		},
		"floor": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				if k, v, ok := m.To(bound).Max(); ok {
					sum += mark(k) + mark(v)
				}
			}
			return sum
		},
		"seek": func(b batch[K, V]) (sum uint64) {
			c := m.Cursor()
			for _, k := range b.keys {
				if c.Seek(k) {
					sum += mark(c.Key()) + mark(c.Value())
				}
			}
			return sum
		},
		"range": func(b batch[K, V]) (sum uint64) {
			for i, lo := range b.keys {
				for k, v := range m.Range(lo, b.others[i]).All() {
					sum += mark(k) + mark(v)
				}
			}
			return sum
		},
		"scan": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				for k, v := range m.All() {
					sum += mark(k) + mark(v)
				}
			}
			return sum
		},
		"backward": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				for k, v := range m.Backward() {
					sum += mark(k) + mark(v)
				}
			}
			return sum
		},
		"cursor": func(b batch[K, V]) (sum uint64) {
			c := m.Cursor()
			for range b.len() {
				for ok := c.First(); ok; ok = c.Next() {
					sum += mark(c.Key()) + mark(c.Value())
				}
			}
			return sum
		},
	}
}
