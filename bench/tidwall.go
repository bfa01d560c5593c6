package main

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"
)

const (
	tidwall       = "tidwall"
	tidwallNoCopy = "tidwall-nocopy" // hands out its own strings and slices
	tidwallLoad   = "tidwall-load"   // is told that keys ascend
)

var (
	tidwallOps = slices.Concat(readOps, []string{"at"}, writeOps, sizeOps)
	// These hand out keys and values, or values alone.
	entryOps = []string{"min", "ceiling", "floor", "seek", "at", "range64", "scan", "backward", "cursor", "popmin", "popmax"}
	valueOps = []string{"hit", "zipf", "getmany", "update"}
)

// tidwallMaps returns the ways of using tidwall's Map, at its default degree.
func tidwallMaps[K cmp.Ordered, V any]() []*contender[K, V] {
	var copying []string
	if isIndirect[V]() {
		copying = slices.Concat(entryOps, valueOps)
	} else if isIndirect[K]() {
		copying = entryOps
	}
	return []*contender[K, V]{
		{name: tidwall, runs: only(tidwallOps...), open: func() *instance[K, V] { return openTidwall[K, V](isIndirect[K](), isIndirect[V]()) }},
		{name: tidwallNoCopy, runs: only(copying...), open: func() *instance[K, V] { return openTidwall[K, V](false, false) }},
		{name: tidwallLoad, runs: only("ascending"), open: func() *instance[K, V] {
			in := openTidwall[K, V](false, false)
			in.loops["set"] = in.loops["load"]
			return in
		}},
	}
}

func openTidwall[K cmp.Ordered, V any](copyKeys, copyValues bool) *instance[K, V] {
	m := new(btree.Map[K, V])
	l := loops[K, V]{
		"get": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				if v, ok := m.Get(k); ok {
					sum += 1 + mark(copyIf(copyValues, v))
				}
			}
			return sum
		},
		"min": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.Min()
				sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
			}
			return sum
		},
		"ceiling": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				m.Ascend(bound, func(k K, v V) bool {
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
					return false
				})
			}
			return sum
		},
		"floor": func(b batch[K, V]) (sum uint64) {
			for _, bound := range b.keys {
				m.Descend(bound, func(k K, v V) bool {
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
					return false
				})
			}
			return sum
		},
		"seek": func(b batch[K, V]) (sum uint64) {
			it := m.Iter()
			for _, bound := range b.keys {
				if it.Seek(bound) {
					k, v := it.Key(), it.Value()
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
				}
			}
			return sum
		},
		"at": func(b batch[K, V]) (sum uint64) {
			for _, rank := range b.ranks {
				k, v, _ := m.GetAt(rank)
				sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
			}
			return sum
		},
		"range": func(b batch[K, V]) (sum uint64) {
			for i, lo := range b.keys {
				hi := b.others[i]
				m.Ascend(lo, func(k K, v V) bool {
					if k >= hi {
						return false
					}
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
					return true
				})
			}
			return sum
		},
		"scan": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				m.Scan(func(k K, v V) bool {
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
					return true
				})
			}
			return sum
		},
		"backward": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				m.Reverse(func(k K, v V) bool {
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
					return true
				})
			}
			return sum
		},
		"cursor": func(b batch[K, V]) (sum uint64) {
			it := m.Iter()
			for range b.len() {
				for ok := it.First(); ok; ok = it.Next() {
					k, v := it.Key(), it.Value()
					sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
				}
			}
			return sum
		},
		"set": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.Set(k, b.values[i])
			}
			return uint64(m.Len())
		},
		"load": func(b batch[K, V]) uint64 {
			for i, k := range b.keys {
				m.Load(k, b.values[i])
			}
			return uint64(m.Len())
		},
		"update": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				old, exists := m.Get(k)
				copyIf(copyValues, old)
				sum += count(exists)
				m.Set(k, b.values[i])
			}
			return sum
		},
		"delete": func(b batch[K, V]) (sum uint64) {
			for _, k := range b.keys {
				_, existed := m.Delete(k)
				sum += count(existed)
			}
			return sum
		},
		"slide": func(b batch[K, V]) (sum uint64) {
			for i, k := range b.keys {
				m.Set(k, b.values[i])
				_, existed := m.Delete(b.others[i])
				sum += count(existed)
			}
			return sum
		},
		"popmin": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.PopMin()
				sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
			}
			return sum
		},
		"popmax": func(b batch[K, V]) (sum uint64) {
			for range b.len() {
				k, v, _ := m.PopMax()
				sum += mark(copyIf(copyKeys, k)) + mark(copyIf(copyValues, v))
			}
			return sum
		},
	}
	l["getmany"], l["setmany"] = l["get"], l["set"]
	return &instance[K, V]{loops: l, len: m.Len, clear: m.Clear}
}
