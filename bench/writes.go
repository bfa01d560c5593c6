package main

import (
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

func unsyncWrites[K, V any](m *unsync.Map[K, V]) loops[K, V] {
	return loops[K, V]{
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.Set(k, b.values[i])
			}
			return uint64(m.Len())
		},
		"setmany": func(b batch[K, V]) uint64 {
			for lo := 0; lo < len(b.keys); lo += groupSize {
				hi := min(lo+groupSize, len(b.keys))
				m.SetMany(b.keys[lo:hi], b.values[lo:hi])
			}
			return uint64(m.Len())
		},
		"load": func(b batch[K, V]) uint64 {
			m.Insert(b.all())
			return uint64(m.Len())
		},
		"update": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				m.Update(k, func(_ V, exists bool) (V, bbtree.Op) {
					sum += count(exists)
					return b.values[i], bbtree.Put
				})
			}
			return sum
		},
		"delete": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				sum += count(m.Delete(k))
			}
			return sum
		},
		"slide": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				m.Set(k, b.values[i])
				sum += count(m.Delete(b.others[i]))
			}
			return sum
		},
		"popmin": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.PopMin()
				sum += mark(k) + mark(v)
			}
			return sum
		},
		"popmax": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.PopMax()
				sum += mark(k) + mark(v)
			}
			return sum
		},
	}
}

func mapWrites[K, V any](m *bbtree.Map[K, V]) loops[K, V] {
	return loops[K, V]{
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				must(m.Set(k, b.values[i]))
			}
			return uint64(m.Len())
		},
		"setmany": func(b batch[K, V]) uint64 {
			for lo := 0; lo < len(b.keys); lo += groupSize {
				hi := min(lo+groupSize, len(b.keys))
				mustGet(m.SetMany(b.keys[lo:hi], b.values[lo:hi]))
			}
			return uint64(m.Len())
		},
		"load": func(b batch[K, V]) uint64 {
			must(m.Insert(b.all()))
			return uint64(m.Len())
		},
		"update": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				_, _, err := m.Update(k, func(_ V, exists bool) (V, bbtree.Op) {
					sum += count(exists)
					return b.values[i], bbtree.Put
				})
				must(err)
			}
			return sum
		},
		"delete": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				sum += count(mustGet(m.Delete(k)))
			}
			return sum
		},
		"slide": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				must(m.Set(k, b.values[i]))
				sum += count(mustGet(m.Delete(b.others[i])))
			}
			return sum
		},
		"popmin": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _, err := m.PopMin()
				must(err)
				sum += mark(k) + mark(v)
			}
			return sum
		},
		"popmax": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _, err := m.PopMax()
				must(err)
				sum += mark(k) + mark(v)
			}
			return sum
		},
	}
}
