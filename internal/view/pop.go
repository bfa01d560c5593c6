package view

import (
	"runtime"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// PopMin removes and returns the first entry.
func (m *Map[K, V]) PopMin() (K, V, bool, error) { return m.pop(tree.IfFirst) }

// PopMax removes and returns the last entry.
func (m *Map[K, V]) PopMax() (K, V, bool, error) { return m.pop(tree.IfLast) }

func (m *Map[K, V]) pop(when tree.Condition) (K, V, bool, error) {
	if t := m.tree.Load(); t != nil && m.codecs != nil && m.codecs.Values.shape == plan.Memory {
		at := t.End(when == tree.IfLast)
		if k, v, ok := m.entryAt(t, at); ok && t.RemoveEnd(at, when == tree.IfLast) {
			runtime.KeepAlive(m)
			return k, v, true, nil
		}
	}
	return m.popByWalk(when)
}

// popByWalk decodes before it removes, so that an entry that fails to is not lost.
func (m *Map[K, V]) popByWalk(when tree.Condition) (_ K, _ V, ok bool, err error) {
	defer m.recoverIfClosed(&err)
	t, err := m.writable()
	w := walkers.Get().(*walker)
	defer w.release()
	for err == nil {
		w.start(t, nil, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, when == tree.IfLast, false)
		if w.fill(0, 1); w.batch.Len == 0 {
			break
		}
		c := tree.Change{Key: w.batch.Key(0), When: when, Expect: w.batch.Value(0)}
		k, v, err := m.codecs.decode(c.Key, c.Expect)
		var result tree.Result
		if err == nil {
			result, err = m.apply(t, c, nil)
		}
		if result.Applied {
			return k, v, true, err
		} else if err != nil {
			return *new(K), *new(V), false, err
		}
	}
	return *new(K), *new(V), false, err
}
