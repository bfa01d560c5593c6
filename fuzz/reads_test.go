package fuzz

import (
	"iter"
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

func (r *run[K, V]) readOperations() []operation {
	return []operation{
		{"Get", 4, func() { r.get(r.anyReader()) }},
		{"GetMany", 2, func() { r.getMany(r.anyReader()) }},
		{"span", 4, func() { r.readSpan(r.anyReader()) }},
		{"Check", 1, func() { r.expectWhole(r.anyReader()) }},
	}
}

// anyReader returns the live map or one of its snapshots.
func (r *run[K, V]) anyReader() (bbtree.Reader[K, V], *model[K, V]) {
	if i := r.intn(2 * maxSnapshots); i < len(r.frozen) {
		return r.frozen[i].snapshot, r.frozen[i].want
	}
	return r.m, r.want
}

func (r *run[K, V]) get(m bbtree.Reader[K, V], want *model[K, V]) {
	k := r.anyKey()
	v, found := m.Get(k)
	r.expectValue("Get", want, k, v, found)
	r.expect("Contains", m.Contains(k), found)
	viewed := false
	r.expect("View", m.View(k, func([]byte) { viewed = true }), found)
	r.expect("View called back", viewed, found)
}

func (r *run[K, V]) getMany(m bbtree.Reader[K, V], want *model[K, V]) {
	keys := r.keyRun(8)
	values, found := slices.Repeat([]V{r.value(1)}, len(keys)), slices.Repeat([]bool{true}, len(keys))
	m.GetMany(keys, values, found)
	for i, k := range keys {
		r.expectValue("GetMany", want, k, values[i], found[i])
	}
}

// anySpan narrows m up to three times.
func (r *run[K, V]) anySpan(m bbtree.Reader[K, V]) (bbtree.Span[K, V], filter[K]) {
	span, keep := m.Span(), func(K) bool { return true }
	for range r.intn(4) {
		var also filter[K]
		span, also = r.narrowOnce(span)
		before := keep
		keep = func(k K) bool { return before(k) && also(k) }
	}
	return span, keep
}

func (r *run[K, V]) narrowOnce(s bbtree.Span[K, V]) (bbtree.Span[K, V], filter[K]) {
	bound := r.anyKey()
	switch choice := r.intn(7); {
	case choice == 0:
		return s.From(bound), func(k K) bool { return r.compare(k, bound) >= 0 }
	case choice == 1:
		return s.Above(bound), func(k K) bool { return r.compare(k, bound) > 0 }
	case choice == 2:
		return s.To(bound), func(k K) bool { return r.compare(k, bound) <= 0 }
	case choice == 3:
		return s.Below(bound), func(k K) bool { return r.compare(k, bound) < 0 }
	case choice > 4 && r.narrow != nil:
		return r.narrow(s, bound, r.size(8))
	}
	hi := r.anyKey()
	return s.Range(bound, hi), func(k K) bool { return r.compare(k, bound) >= 0 && r.compare(k, hi) < 0 }
}

func (r *run[K, V]) readSpan(m bbtree.Reader[K, V], whole *model[K, V]) {
	span, keep := r.anySpan(m)
	want := whole.within(keep)
	r.expect("Count", span.Count(), len(want.pairs))
	p, ok := want.at(0)
	r.expectEntry("Min", answerOf(span.Min()), p, ok)
	p, ok = want.at(len(want.pairs) - 1)
	r.expectEntry("Max", answerOf(span.Max()), p, ok)
	switch r.intn(4) {
	case 0:
		r.expectPairs("All", span.All(), want.pairs)
	case 1:
		slices.Reverse(want.pairs)
		r.expectPairs("Backward", span.Backward(), want.pairs)
	case 2:
		keys, values := slices.Collect(span.Keys()), slices.Collect(span.Values())
		r.expect("as many Keys as Values", len(keys), len(values))
		r.expectPairs("Keys and Values", zip(keys, values), want.pairs)
	case 3:
		r.readRaw(m, span, want)
	}
}

// readRaw holds the lent bytes against those that View lends.
func (r *run[K, V]) readRaw(m bbtree.Reader[K, V], span bbtree.Span[K, V], want *model[K, V]) {
	count, previous := 0, ""
	for key, value := range span.Raw() {
		p, ok := want.at(count)
		same := false
		m.View(p.key, func(encoded []byte) { same = string(encoded) == string(value) })
		if !ok || !same || count > 0 && string(key) <= previous {
			r.failf("Raw entry %d is %q: %q", count, key, value)
		}
		count, previous = count+1, string(key)
	}
	r.expect("Raw entries", count, len(want.pairs))
}

// expectPairs compares after the loop, to see that what it yielded stays good.
func (r *run[K, V]) expectPairs(what string, seq iter.Seq2[K, V], want []pair[K, V]) {
	got := make([]answer[K, V], 0, len(want))
	for k, v := range seq {
		if got = append(got, answerOf(k, v, true)); len(got) > len(want) {
			r.failf("%s yields more than %d entries", what, len(want))
		}
	}
	for i := range got {
		r.expectEntry(what, got[i], want[i], true)
	}
	r.expect(what+" entries", len(got), len(want))
}

func zip[K, V any](keys []K, values []V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i, k := range keys {
			if !yield(k, values[i]) {
				return
			}
		}
	}
}
