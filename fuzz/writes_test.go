package fuzz

import (
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

func (r *run[K, V]) writeOperations() []operation {
	operations := []operation{
		{"Set", 6, func() { r.set(r.anyKey()) }},
		{"Delete", 4, func() { r.delete(r.anyKey()) }},
		{"Swap", 2, r.swap},
		{"GetOrSet", 2, r.getOrSet},
		{"Update", 3, r.update},
		{"Take", 2, r.take},
		{"pops", 2, r.pops},
		{"SetMany", 5, r.setMany},
		{"Insert", 4, r.insert},
		{"Deletes", 3, r.deletes},
		{"DeleteRange", 1, r.deleteRange},
		{"DeleteFunc", 1, r.deleteFunc},
		{"Clear", 1, r.clear},
	}
	if r.shared {
		operations = append(operations, operation{"Commit", 4, r.commit})
	}
	return operations
}

func (r *run[K, V]) set(k K) {
	if v := r.newValue(); r.stored(r.m.Set(k, v)) {
		r.want.set(k, v)
	}
}

func (r *run[K, V]) delete(k K) {
	existed, err := r.m.Delete(k)
	r.must(err)
	r.expect("Delete", existed, r.want.delete(k))
}

func (r *run[K, V]) swap() {
	k, v := r.anyKey(), r.newValue()
	if old, existed, err := r.m.Swap(k, v); r.stored(err) {
		r.expectValue("Swap", r.want, k, old, existed)
		r.want.set(k, v)
	}
}

func (r *run[K, V]) getOrSet() {
	k, v := r.anyKey(), r.newValue()
	if actual, existed, err := r.m.GetOrSet(k, v); r.stored(err) {
		_, had := r.want.get(k)
		if r.expect("GetOrSet existed", existed, had); !had {
			r.want.set(k, v)
		}
		r.expectValue("GetOrSet", r.want, k, actual, true)
	}
}

// update's function writes other keys, which must not make it run again.
func (r *run[K, V]) update() {
	k, v, op, calls := r.anyKey(), r.newValue(), bbtree.Op(r.intn(3)), 0
	now, present, err := r.m.Update(k, func(old V, exists bool) (V, bbtree.Op) {
		calls++
		r.expect("calls of Update's function", calls, 1)
		r.expectValue("Update's function", r.want, k, old, exists)
		for _, other := range r.keyRun(4) {
			if r.compare(other, k) != 0 {
				r.set(other)
			}
		}
		return v, op
	})
	switch {
	case op == bbtree.Put && !r.stored(err):
		return
	case op == bbtree.Put:
		r.want.set(k, v)
	case op == bbtree.Remove:
		r.want.delete(k)
	}
	r.must(err)
	r.expectValue("Update", r.want, k, now, present)
}

func (r *run[K, V]) take() {
	k := r.anyKey()
	v, existed, err := r.m.Take(k)
	r.must(err)
	r.expectValue("Take", r.want, k, v, existed)
	r.want.delete(k)
}

func (r *run[K, V]) pops() {
	pop, step := r.m.PopMin, 1
	if r.flip() {
		pop, step = r.m.PopMax, -1
	}
	for range r.size(8) {
		k, v, popped, err := pop()
		r.must(err)
		p, ok := r.want.end(step, func(K) bool { return true })
		r.expectEntry("pop", answerOf(k, v, popped), p, ok)
		r.want.delete(k)
	}
}

func (r *run[K, V]) newValues(count int) []V {
	values := make([]V, count)
	for i := range values {
		values[i] = r.newValue()
	}
	return values
}

func (r *run[K, V]) setMany() {
	keys := r.keyRun(12)
	if r.limit > 0 && !r.shared {
		keys = keys[:min(len(keys), 1)] // its panic does not say how far it got
	}
	values := r.newValues(len(keys))
	applied, err := r.m.SetMany(keys, values)
	r.expect("SetMany applied all", applied == len(keys), r.stored(err))
	for i := range applied {
		r.want.set(keys[i], values[i])
	}
}

func (r *run[K, V]) insert() {
	keys := r.keyRun(12)
	if r.flip() {
		slices.SortFunc(keys, r.compare)
	}
	r.stored(r.m.Insert(func(yield func(K, V) bool) {
		for _, k := range keys {
			v := r.newValue()
			if !yield(k, v) {
				return
			}
			r.want.set(k, v)
		}
	}))
}

func (r *run[K, V]) deletes() {
	for _, k := range r.keyRun(12) {
		r.delete(k)
	}
}

func (r *run[K, V]) deleteRange() {
	span, inside := r.anySpan(r.m)
	removed, err := r.m.DeleteRange(span)
	r.must(err)
	before := len(r.want.pairs)
	r.want.pairs = r.want.within(func(k K) bool { return !inside(k) }).pairs
	r.expect("DeleteRange", removed, before-len(r.want.pairs))
}

func (r *run[K, V]) deleteFunc() {
	var kept []pair[K, V]
	shown, period := 0, 2+r.size(7)
	removed, err := r.m.DeleteFunc(func(k K, v V) bool {
		p, ok := r.want.at(shown)
		r.expectEntry("DeleteFunc", answerOf(k, v, true), p, ok)
		if shown++; shown%period == 0 {
			kept = append(kept, p)
		}
		return shown%period != 0
	})
	r.must(err)
	r.expect("DeleteFunc", removed, len(r.want.pairs)-len(kept))
	r.want.pairs = kept
}

func (r *run[K, V]) clear() {
	if r.intn(4) == 0 { // or no tree would grow tall
		r.must(r.m.Clear())
		r.want.pairs = nil
	}
}

func (r *run[K, V]) commit() {
	m, after := r.m.(*bbtree.Map[K, V]), r.want.clone()
	var b bbtree.Batch
	sets := false
	for range 1 + r.intn(3) {
		remove := r.flip()
		for _, k := range r.keyRun(10) {
			if remove {
				m.DeleteIn(&b, k)
				after.delete(k)
			} else {
				v := r.newValue()
				m.SetIn(&b, k, v)
				after.set(k, v)
				sets = true
			}
		}
	}
	used := m.Stats().UsedBytes
	if err := m.Commit(&b); r.stored(err) {
		r.want.pairs = after.pairs
	} else {
		r.expect("a refused batch has more than deletes", sets, true)
		r.expect("bytes used after a refused batch", m.Stats().UsedBytes, used)
	}
}
