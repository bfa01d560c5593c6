//go:build race

package bbtree_test

import (
	"runtime"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

// contended returns a map whose writers have met, and so no longer share a
// counter that would order them for the detector by accident.
func (e entries[K, V]) contended(t *testing.T) *bbtree.Map[K, V] {
	m := e.filled(1)
	together(t, 8, func(int) {
		for range 1000 {
			must(m.Set(e.key(0), e.value(0, 0)))
		}
	})
	return m
}

func TestHandingOverThroughAMapIsNoRace(t *testing.T) {
	eachLayout(t, numbers.handOver, texts.handOver)
}

// One goroutine writes a variable and then the map. Another sees the map's change,
// and reads the variable. Nothing else orders the two.
func (e entries[K, V]) handOver(t *testing.T) {
	m, k, v := e.contended(t), e.key(1), e.value(1, 0)
	third := func(_ V, ok bool, err error) bool { return result(ok, err) }
	senders := map[string]func(){
		"Set":      func() { must(m.Set(k, v)) },
		"GetOrSet": func() { third(m.GetOrSet(k, v)) },
		"Commit": func() {
			var b bbtree.Batch
			m.SetIn(&b, k, v)
			must(m.Commit(&b))
		},
	}
	receivers := map[string]func() bool{
		"Contains":    func() bool { return m.Contains(k) },
		"View":        func() bool { return m.View(k, func([]byte) {}) },
		"Len":         func() bool { return m.Len() == 2 },
		"Max":         func() bool { return e.is(1)(m.Max()) },
		"Count":       func() bool { return m.Span().Count() == 2 },
		"All":         func() bool { return len(keysOf(m.All())) == 2 },
		"Seek":        func() bool { return m.Cursor().Seek(k) },
		"Delete":      func() bool { return result(m.Delete(k)) },
		"Take":        func() bool { return third(m.Take(k)) },
		"DeleteRange": func() bool { return result(m.DeleteRange(m.From(k))) == 1 },
		"Get": func() bool {
			_, found := m.Get(k)
			return found
		},
		"Snapshot": func() bool {
			s := m.Snapshot()
			defer s.Close()
			return s.Contains(k)
		},
	}
	for sender, send := range senders {
		for receiver, received := range receivers {
			t.Run(sender+" to "+receiver, func(t *testing.T) {
				for round := range 20 {
					parcel := new(int)
					together(t, 2, func(worker int) {
						if worker == round%2 {
							*parcel = 1
							send()
							return
						}
						for !received() {
							runtime.Gosched()
						}
						expect(t, "the parcel", *parcel, 1)
					})
					result(m.Delete(k))
				}
			})
		}
	}
	checkAndClose(t, m)
}
