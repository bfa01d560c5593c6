package main

import "github.com/tidwall/btree"

// tidwallGenerics returns tidwall's BTreeG, without its lock, for the keys that
// its Map does not take. None of them holds a string, so nothing is copied.
func tidwallGenerics[K, V any](less func(a, b pair[K, V]) bool) []*contender[K, V] {
	return []*contender[K, V]{
		{name: tidwall, runs: only(tidwallOps...), open: func() *instance[K, V] { return openTidwallGeneric(less) }},
	}
}

func openTidwallGeneric[K, V any](less func(a, b pair[K, V]) bool) *instance[K, V] {
	m := btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
	l := loops[K, V]{
		"get": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				if p, ok := m.Get(pair[K, V]{key: k}); ok {
					sum += 1 + mark(p.value)
				}
			}
			return sum
		},
		"min": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				p, _ := m.Min()
				sum += mark(p.key) + mark(p.value)
			}
			return sum
		},
		"ceiling": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				m.Ascend(pair[K, V]{key: bound}, func(p pair[K, V]) bool {
					sum += mark(p.key) + mark(p.value)
					return false
				})
			}
			return sum
		},
		"floor": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				m.Descend(pair[K, V]{key: bound}, func(p pair[K, V]) bool {
					sum += mark(p.key) + mark(p.value)
					return false
				})
			}
			return sum
		},
		"seek": func(b batch[K, V]) (sum uint64) {
			it := m.Iter()
			defer it.Release()
			for _, bound := range b.keys {
				if it.Seek(pair[K, V]{key: bound}) {
					p := it.Item()
					sum += mark(p.key) + mark(p.value)
				}
			}
			return sum
		},
		"at": func(b batch[K, V]) (sum uint64) {
			for _, rank := range b.ranks {
				p, _ := m.GetAt(rank)
				sum += mark(p.key) + mark(p.value)
			}
			return sum
		},
		"range": func(b batch[K, V]) (sum uint64) {
			for i, lo := range b.keys {
				hi := pair[K, V]{key: b.others[i]}
				m.Ascend(pair[K, V]{key: lo}, func(p pair[K, V]) bool {
					if !m.Less(p, hi) {
						return false
					}
					sum += mark(p.key) + mark(p.value)
					return true
				})
			}
			return sum
		},
		"scan": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				m.Scan(func(p pair[K, V]) bool {
					sum += mark(p.key) + mark(p.value)
					return true
				})
			}
			return sum
		},
		"backward": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				m.Reverse(func(p pair[K, V]) bool {
					sum += mark(p.key) + mark(p.value)
					return true
				})
			}
			return sum
		},
		"cursor": func(b batch[K, V]) (sum uint64) {
			it := m.Iter()
			defer it.Release()
			for range b.len() {
				for ok := it.First(); ok; ok = it.Next() {
					p := it.Item()
					sum += mark(p.key) + mark(p.value)
				}
			}
			return sum
		},
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.Set(pair[K, V]{k, b.values[i]})
			}
			return uint64(m.Len())
		},
		"load": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.Load(pair[K, V]{k, b.values[i]})
			}
			return uint64(m.Len())
		},
		"update": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				_, exists := m.Get(pair[K, V]{key: k})
				sum += count(exists)
				m.Set(pair[K, V]{k, b.values[i]})
			}
			return sum
		},
		"delete": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				_, existed := m.Delete(pair[K, V]{key: k})
				sum += count(existed)
			}
			return sum
		},
		"slide": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				m.Set(pair[K, V]{k, b.values[i]})
				_, existed := m.Delete(pair[K, V]{key: b.others[i]})
				sum += count(existed)
			}
			return sum
		},
		"popmin": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				p, _ := m.PopMin()
				sum += mark(p.key) + mark(p.value)
			}
			return sum
		},
		"popmax": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				p, _ := m.PopMax()
				sum += mark(p.key) + mark(p.value)
			}
			return sum
		},
	}
	l["getmany"], l["setmany"] = l["get"], l["set"]
	return &instance[K, V]{loops: l, len: m.Len, clear: m.Clear}
}
