package bbtree_test

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

// calls returns a call of each kind by name. Each returns its error or panic,
// or else an error if its answer is wrong.
type calls map[string]func() error

func wrongIf(wrong bool) error {
	if wrong {
		return errors.New("a wrong answer")
	}
	return nil
}

// readCalls expects the keys below stable to stay, and be the map's least.
func (e entries[K, V]) readCalls(m bbtree.Reader[K, V], stable int) calls {
	k, span := e.key(stable/2), m.Below(e.key(stable))
	read := func(right func() bool) func() error {
		return func() (err error) { return errors.Join(panicOf(func() { err = wrongIf(!right()) }), err) }
	}
	return calls{
		"Len":      read(func() bool { return m.Len() >= stable/2 }),
		"Stats":    read(func() bool { return m.Stats().Height > 0 }),
		"Contains": read(func() bool { return m.Contains(k) }),
		"View":     read(func() bool { return m.View(k, func([]byte) {}) }),
		"Count":    read(func() bool { return span.Count() == stable }),
		"All":      read(func() bool { return len(keysOf(span.All())) == stable }),
		"Backward": read(func() bool { return len(keysOf(span.Backward())) == stable }),
		"Min":      read(func() bool { return e.is(0)(m.Min()) }),
		"Max":      read(func() bool { return e.is(stable - 1)(span.Max()) }),
		"Get": read(func() bool {
			v, found := m.Get(k)
			return e.is(stable/2)(k, v, found)
		}),
		"GetMany": read(func() bool {
			values, found := make([]V, 8), make([]bool, 8)
			m.GetMany(slices.Repeat([]K{k}, 8), values, found)
			return e.is(stable/2)(k, values[7], found[7])
		}),
		"Cursor": read(func() bool {
			c := m.Cursor()
			return c.Seek(k) && c.Next() && c.Prev() && e.is(stable/2)(c.Key(), c.Value(), c.Valid())
		}),
		"Check": m.Check,
	}
}

// writeCalls leaves the keys below stable alone.
func (e entries[K, V]) writeCalls(m *bbtree.Map[K, V], stable int) calls {
	var turn atomic.Int32
	next := func() (K, V) {
		n := stable + int(turn.Add(1))%500
		return e.key(n), e.value(n, n)
	}
	key := func() K {
		k, _ := next()
		return k
	}
	third := func(_ V, _ bool, err error) error { return err }
	second := func(_ int, err error) error { return err }
	return calls{
		"Set":         func() error { return m.Set(next()) },
		"Swap":        func() error { return third(m.Swap(next())) },
		"GetOrSet":    func() error { return third(m.GetOrSet(next())) },
		"Take":        func() error { return third(m.Take(key())) },
		"DeleteRange": func() error { return second(m.DeleteRange(m.From(key()))) },
		"DeleteFunc":  func() error { return second(m.DeleteFunc(func(k K, _ V) bool { return e.number(k) >= stable })) },
		"Snapshot":    func() error { return panicOf(func() { must(m.Snapshot().Close()) }) },
		"Update": func() error {
			k, v := next()
			return third(m.Update(k, func(V, bool) (V, bbtree.Op) { return v, bbtree.Put }))
		},
		"Delete": func() error {
			_, err := m.Delete(key())
			return err
		},
		"SetMany": func() error {
			k, v := next()
			return second(m.SetMany([]K{k}, []V{v}))
		},
		"Insert": func() error { return m.Insert(func(yield func(K, V) bool) { yield(next()) }) },
		"Commit": func() error {
			var b bbtree.Batch
			k, v := next()
			m.SetIn(&b, k, v)
			return m.Commit(&b)
		},
	}
}

// emptyingCalls may remove any key.
func (e entries[K, V]) emptyingCalls(m *bbtree.Map[K, V]) calls {
	popped := func(k K, v V, ok bool, err error) error {
		return errors.Join(err, wrongIf(ok && !e.is(e.number(k))(k, v, ok)))
	}
	return calls{
		"PopMin": func() error { return popped(m.PopMin()) },
		"PopMax": func() error { return popped(m.PopMax()) },
		"Clear":  m.Clear,
	}
}

func (c calls) with(more calls, prefix string) calls {
	for name, call := range more {
		c[prefix+name] = call
	}
	return c
}

func TestEveryCallAfterClose(t *testing.T) {
	eachLayout(t, numbers.afterClose, texts.afterClose)
}

func (e entries[K, V]) afterClose(t *testing.T) {
	for _, count := range []int{0, 300} {
		m := e.filled(count)
		s, c, all := m.Snapshot(), m.Cursor(), m.All()
		c.First()
		every := e.readCalls(m, 300).with(e.readCalls(s, 300), "a snapshot's ").with(e.writeCalls(m, 300), "").with(e.emptyingCalls(m), "")
		for name, old := range map[string]func(){
			"Next": func() { c.Next() }, "Key": func() { c.Key() }, "First": func() { c.First() }, "loop": func() { keysOf(all) },
		} {
			every["an old "+name] = func() error { return panicOf(old) }
		}
		must(errors.Join(m.Close(), m.Close()))
		for name, call := range every {
			expectError(t, name, call(), bbtree.ErrClosed)
		}
		must(errors.Join(s.Close(), s.Close()))
	}
}

func TestCloseRacesEveryCall(t *testing.T) {
	eachLayout(t, numbers.closeRaces, texts.closeRaces)
}

func (e entries[K, V]) closeRaces(t *testing.T) {
	const stable, workers = 200, 8
	for round := range scaled(120) {
		a := arena.New()
		m := e.filled(stable, bbtree.WithArena(a))
		s := m.Snapshot()
		every := e.readCalls(s, stable).with(e.writeCalls(m, stable), "live ")
		if round%4 == 0 {
			every.with(e.emptyingCalls(m), "live ")
		} else {
			every.with(e.readCalls(m, stable), "live ")
		}
		names, closers := slices.Sorted(maps.Keys(every)), [][]func() error{{m.Close}, {a.Close}, {s.Close, m.Close}}[round%3]
		var made atomic.Int32
		together(t, workers, func(worker int) {
			for i, closed := round+5*worker, 0; closed < len(names); i++ {
				// Two workers close, while the others are in the middle of calls.
				if n := int(made.Add(1)); n == 20+round || n == 21+round {
					for _, closer := range closers {
						must(closer())
					}
					if other := panicOf(func() { e.filled(stable, bbtree.WithArena(a)).Close() }); other != nil {
						expectError(t, "reusing the slots", other, bbtree.ErrClosed)
					}
				}
				if err := every[names[i%len(names)]](); errors.Is(err, bbtree.ErrClosed) {
					closed++
				} else if err != nil {
					t.Errorf("round %d: %s: %v", round, names[i%len(names)], err)
					return
				}
				runtime.Gosched()
			}
		})
		expect(t, "the arena's bytes", a.Stats().UsedBytes, 0)
		must(a.Close())
	}
}

func TestCloseInsideALoop(t *testing.T) {
	eachMaker(t, func(t *testing.T, newMap maker[int, int]) {
		for _, overSnapshot := range []bool{false, true} {
			m, seen := newMap(), 0
			fill(m, 1000)
			all := m.All()
			if overSnapshot {
				all = m.snapshot().All()
			}
			expectError(t, "the loop", panicOf(func() {
				for range all {
					seen++
					must(m.Close())
				}
			}), bbtree.ErrClosed)
			expect(t, "entries seen", seen, 1)
		}
	})
}

// collectUntil runs the collector until done, which a cleanup brings about.
func collectUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Since(start) > patience {
			t.Fatalf("%s is never released", what)
		}
	}
}

// collectForgotten returns once a map that was forgotten just now is released.
func collectForgotten(t *testing.T) {
	a := arena.New()
	defer a.Close()
	fill(sharedFace[int, int](bbtree.WithArena(a)), 1)
	collectUntil(t, "a forgotten map", func() bool { return a.Stats().UsedBytes == 0 })
}

func TestForgottenSnapshotIsReleased(t *testing.T) {
	eachFace(t, func(t *testing.T, m face[int, int]) {
		fill(m, 1000)
		m.snapshot()
		m.clear()
		collectUntil(t, "the snapshot", func() bool {
			stats := m.Stats()
			return stats.Snapshots == 0 && stats.UsedBytes == 0
		})
	})
}

func TestWhateverCanReadKeepsAMapAlive(t *testing.T) {
	const count = 1000
	keepers := map[string]func(face[int, int]) (size func() int){
		"span": func(m face[int, int]) func() int { return m.From(0).Count },
		"iterator": func(m face[int, int]) func() int {
			all := m.All()
			return func() int { return len(keysOf(all)) }
		},
		"snapshot": func(m face[int, int]) func() int { return m.snapshot().Span().Count },
		"cursor": func(m face[int, int]) func() int {
			c := m.Cursor()
			return func() (n int) {
				for ok := c.First(); ok; ok = c.Next() {
					n++
				}
				return n
			}
		},
	}
	eachMaker(t, func(t *testing.T, newMap maker[int, int]) {
		a := arena.New()
		defer a.Close()
		filled := func() face[int, int] {
			m := newMap(bbtree.WithArena(a))
			fill(m, count)
			return m
		}
		for name, keep := range keepers {
			size := keep(filled())
			collectForgotten(t)
			expect(t, fmt.Sprintf("entries through a %s", name), size(), count)
			collectUntil(t, "the map of a "+name, func() bool { return a.Stats().UsedBytes == 0 })
		}
		seen := 0
		for range filled().All() {
			if seen++; seen%400 == 1 {
				collectForgotten(t)
			}
		}
		expect(t, "entries of a loop", seen, count)
	})
}
