package view

import (
	"iter"
	"runtime"

	"github.com/offheap-go/bbtree/internal/tree"
)

// Clear removes every entry.
func (m *Map[K, V]) Clear() error {
	t, err := m.writable()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(m)
	return t.Clear()
}

// Insert sets each pair. The tree notices ascending keys, and fills leaf after
// leaf with them, without descending.
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) (err error) {
	t, err := m.writable()
	if err != nil {
		return err
	}
	var bulk tree.Bulk
	defer t.Await(&bulk, &err)
	awaits := t.AwaitsWrites()
	for k, v := range seq {
		if awaits {
			err = m.setInBulk(k, v, &bulk)
		} else {
			err = m.Set(k, v, Returns)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setInBulk is Set, for a caller that waits for the disk once, afterwards.
func (m *Map[K, V]) setInBulk(k K, v V, bulk *tree.Bulk) error {
	_, err := m.write(&k, &v, Returns, bulk)
	return err
}

// DeleteRange removes the span's entries.
func (m *Map[K, V]) DeleteRange(s Span[K, V]) (int, error) {
	m.mustOwn(s)
	t, err := m.writable()
	if err != nil || s.m == nil {
		return 0, err
	}
	defer runtime.KeepAlive(m)
	return t.DeleteRange(s.lo.gap(), s.hi.gap())
}

// DeleteFunc removes the entries that f picks. One that changes meanwhile is
// shown to f again.
func (m *Map[K, V]) DeleteFunc(f func(K, V) bool) (removed int, err error) {
	t, err := m.writable()
	if err != nil {
		return 0, err
	}
	var bulk tree.Bulk
	defer t.Await(&bulk, &err)
	defer m.recoverIfClosed(&err)
	var b buffer
	defer b.release()
	for key, value := range m.Span().Raw() {
		for present := true; present; {
			k, v, err := m.codecs.decode(key, value)
			if err != nil {
				return removed, err
			}
			if !f(k, v) {
				break
			}
			result, err := t.Apply(&tree.Change{Key: key, Remove: true, When: tree.IfEqual, Expect: value, Bulk: &bulk})
			if removed -= result.Added; err == nil && !result.Applied {
				value, present, err = m.readForWrite(t, key, &b, new(tree.Spot))
			}
			if err != nil {
				return removed, err
			}
			present = present && !result.Applied
		}
	}
	return removed, nil
}

// recoverIfClosed is tree.RecoverClosed around a user's function, whose own
// panics must pass.
func (m *Map[K, V]) recoverIfClosed(err *error) {
	if closed := m.engine().Err(); closed != nil {
		if cause := recover(); cause == closed { //nolint:errorlint // reads panic with the sentinel itself
			*err = closed
		} else if cause != nil {
			panic(cause)
		}
	}
}
