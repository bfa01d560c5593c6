package fuzz

import "slices"

type pair[K any, V comparable] struct {
	key   K
	value V
}

// A model is the dull map that the real ones must agree with. It orders keys
// with a Go function, and knows nothing of their encodings.
type model[K any, V comparable] struct {
	compare func(a, b K) int
	pairs   []pair[K, V]
}

func (m *model[K, V]) clone() *model[K, V] { return &model[K, V]{m.compare, slices.Clone(m.pairs)} }

func (m *model[K, V]) search(k K) (index int, found bool) {
	return slices.BinarySearchFunc(m.pairs, k, func(p pair[K, V], k K) int { return m.compare(p.key, k) })
}

func (m *model[K, V]) at(i int) (p pair[K, V], ok bool) {
	if i < 0 || i >= len(m.pairs) {
		return p, false
	}
	return m.pairs[i], true
}

func (m *model[K, V]) get(k K) (v V, found bool) {
	if i, found := m.search(k); found {
		return m.pairs[i].value, true
	}
	return v, false
}

func (m *model[K, V]) set(k K, v V) {
	if i, found := m.search(k); found {
		m.pairs[i].value = v
	} else {
		m.pairs = slices.Insert(m.pairs, i, pair[K, V]{k, v})
	}
}

func (m *model[K, V]) delete(k K) (existed bool) {
	i, found := m.search(k)
	if found {
		m.pairs = slices.Delete(m.pairs, i, i+1)
	}
	return found
}

// A filter is the model of a span.
type filter[K any] func(K) bool

func (m *model[K, V]) within(keep filter[K]) *model[K, V] {
	part := m.clone()
	part.pairs = slices.DeleteFunc(part.pairs, func(p pair[K, V]) bool { return !keep(p.key) })
	return part
}

// scan returns the first pair that is kept, from index i in steps of 1 or -1.
func (m *model[K, V]) scan(i, step int, keep filter[K]) (pair[K, V], bool) {
	for ; ; i += step {
		if p, ok := m.at(i); !ok || keep(p.key) {
			return p, ok
		}
	}
}

// end returns the pair at which a walk in that direction starts.
func (m *model[K, V]) end(step int, keep filter[K]) (pair[K, V], bool) {
	if step < 0 {
		return m.scan(len(m.pairs)-1, step, keep)
	}
	return m.scan(0, step, keep)
}

// neighbour returns the nearest pair to k in that direction, which is k's own
// only if inclusive.
func (m *model[K, V]) neighbour(k K, step int, inclusive bool, keep filter[K]) (pair[K, V], bool) {
	i, found := m.search(k)
	if found && !inclusive || !found && step < 0 {
		i += step
	}
	return m.scan(i, step, keep)
}
