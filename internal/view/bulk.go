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
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) error {
	if _, err := m.writable(); err != nil {
		return err
	}
	for k, v := range seq {
		if err := m.Set(k, v, Returns); err != nil {
			return err
		}
	}
	return nil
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
			result, err := t.Apply(&tree.Change{Key: key, Remove: true, When: tree.IfEqual, Expect: value})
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
