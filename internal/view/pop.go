package view

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
)

// Pop removes and returns the first entry, or the last.
func (m *Map[K, V]) Pop(last bool, face Face) (k K, v V, ok bool, err error) {
	if unsafe.Sizeof(k) <= 8 && unsafe.Sizeof(v) == 8 && m.direct && m.tree.Load().HasPairs() {
		if word, value, done := m.tree.Load().PopPair(last); done {
			runtime.KeepAlive(m)
			setWord(&k, word, m.flip())
			return k, load[V](unsafe.Pointer(&value)), true, nil
		}
	}
	if k, v, ok, err = m.popInPlace(last); ok || err != nil && face == Returns {
		return k, v, ok, err
	}
	if face == Panics {
		Must(err)
		m.Unsync()
	}
	if k, v, ok, err = m.popByWalk(last); face == Panics {
		Must(err)
	}
	return k, v, ok, err
}

// popInPlace edits the leaf at the end, or gives up with nothing changed.
func (m *Map[K, V]) popInPlace(last bool) (_ K, _ V, ok bool, err error) {
	defer func() {
		if !ok {
			err = decodeFailure(recover())
		}
	}()
	t := m.engine()
	at, unwritten := t.End(last), t.WhileUnwritten() // a codec may write, and with one writer no latch tells
	if k, v, ok := m.entryAt(t, at); ok && unwritten.Holds() && t.RemoveEnd(at, last) {
		runtime.KeepAlive(m)
		return k, v, true, nil
	}
	return *new(K), *new(V), false, nil
}

// decodeFailure turns the panic of a read that cannot decode into a write's error.
func decodeFailure(cause any) error {
	err, _ := cause.(error)
	if cause != nil && !errors.Is(err, fault.ErrDecode) {
		panic(cause)
	}
	return err
}

// popByWalk decodes before it removes, so that an entry that fails to is not lost.
func (m *Map[K, V]) popByWalk(last bool) (_ K, _ V, ok bool, err error) {
	defer m.recoverIfClosed(&err)
	t, err := m.writable()
	w := walkers.Get().(*walker)
	defer w.release()
	for err == nil {
		w.start(t, nil, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, last, false)
		if w.fill(0, 1); w.batch.Len == 0 {
			break
		}
		c := tree.Change{Key: w.batch.Key(0), Remove: true, When: tree.IfFirst, Expect: w.batch.Value(0)}
		if last {
			c.When = tree.IfLast
		}
		k, v, err := m.codecs.decode(c.Key, c.Expect)
		var result tree.Result
		if err == nil {
			result, err = t.Apply(&c)
		}
		if result.Applied {
			return k, v, true, err
		} else if err != nil {
			return *new(K), *new(V), false, err
		}
	}
	return *new(K), *new(V), false, err
}
