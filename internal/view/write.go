package view

import (
	"fmt"
	"iter"
	"runtime"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// A Face says how a write meets a zero Map and an error. Set and Delete take it so
// that the faces' forwarders are one call, which the compiler inlines.
type Face bool

// The faces.
const (
	Returns Face = false
	Panics  Face = true // and makes a zero Map ready
)

// Set stores v under k.
func (m *Map[K, V]) Set(k K, v V, face Face) error {
	if unsafe.Sizeof(k) <= 8 && m.direct {
		t, word, done := m.tree.Load(), wordOf(&k, m.flip), false
		if unsafe.Sizeof(v) == 8 && t.HasPairs() {
			done = t.PutPair(word, load[uint64](unsafe.Pointer(&v)))
		} else {
			done = t.PutWord(word, memoryOf(&v))
		}
		if done {
			runtime.KeepAlive(m)
			return nil
		}
	}
	_, err := m.write(&k, &v, face)
	return err
}

// Delete removes k.
func (m *Map[K, V]) Delete(k K, face Face) (existed bool, err error) {
	if unsafe.Sizeof(k) <= 8 && m.direct {
		t, word, done := m.tree.Load(), wordOf(&k, m.flip), false
		if t.HasPairs() {
			existed, done = t.DeletePair(word)
		} else {
			existed, done = t.DeleteWord(word)
		}
		if done {
			runtime.KeepAlive(m)
			return existed, nil
		}
	}
	return m.write(&k, nil, face)
}

// write sets k, or removes it if v is nil.
func (m *Map[K, V]) write(k *K, v *V, face Face) (existed bool, err error) {
	if face == Panics && m.tree.Load() == nil {
		m.Unsync()
	}
	t, err := m.writable()
	var b, valueBuffer buffer
	var c tree.Change
	var result tree.Result
	if err == nil {
		c.Key, err = m.codecs.Keys.encode(k, &b)
	}
	if c.Remove = v == nil; err == nil && !c.Remove {
		c.Value, err = m.codecs.Values.encode(v, &valueBuffer)
	}
	if err == nil {
		result, err = t.Apply(&c)
	}
	b.release()
	valueBuffer.release()
	runtime.KeepAlive(m)
	if face == Panics {
		Must(err)
	}
	return result.Found && result.Applied, err
}

// apply completes a change with the value at v, or makes it a removal if v is nil.
func (m *Map[K, V]) apply(t *tree.Tree, c tree.Change, v *V) (result tree.Result, err error) {
	var b buffer
	if c.Remove = v == nil; !c.Remove {
		if c.Value, err = m.codecs.Values.encode(v, &b); err != nil {
			return result, err
		}
	}
	result, err = t.Apply(&c)
	b.release()
	runtime.KeepAlive(m)
	return result, err
}

// Op is bbtree.Op.
type Op uint8

// The operations.
const (
	Leave Op = iota
	Put
	Remove
)

// Update reads, calls f with nothing held, and writes if the value's bytes are
// still those that it read.
func (m *Map[K, V]) Update(k K, f func(old V, exists bool) (V, Op)) (now V, present bool, err error) {
	var none V
	t, err := m.writable()
	if err != nil {
		return none, false, err
	}
	var keyBuffer, b buffer
	defer keyBuffer.release()
	defer b.release()
	key, err := m.codecs.Keys.encode(&k, &keyBuffer)
	for result := (tree.Result{}); err == nil; {
		c, old := tree.Change{Key: key, When: tree.IfAbsent}, none
		var stored []byte // decoding c.Expect instead would move the key to the heap
		if stored, present, err = readForWrite(t, key, &b); present {
			c.When, c.Expect = tree.IfEqual, stored
			old, err = m.codecs.Values.decode(stored)
		}
		if err != nil {
			break
		}
		next, op := f(old, present)
		switch {
		case op == Leave || op == Remove && !present:
			return old, present, nil
		case op == Put:
			if result, err = m.apply(t, c, &next); result.Applied {
				return next, true, err
			}
		case op == Remove:
			if result, err = m.apply(t, c, nil); result.Applied {
				return none, false, err
			}
		default:
			err = fmt.Errorf("bbtree: Update's function returned Op %d, which is not Leave, Put or Remove", op)
		}
	}
	return none, false, err
}

func readForWrite(t *tree.Tree, key []byte, b *buffer) (value []byte, found bool, err error) {
	defer tree.RecoverClosed(&err)
	value, found = t.Get(key, b.space())
	return b.keep(value), found, nil
}

// Swap stores v under k, and returns what was there.
func (m *Map[K, V]) Swap(k K, v V) (old V, existed bool, err error) { return m.exchange(k, v, Put) }

// Take removes k, and returns its value.
func (m *Map[K, V]) Take(k K) (old V, existed bool, err error) { return m.exchange(k, old, Remove) }

func (m *Map[K, V]) exchange(k K, v V, op Op) (old V, existed bool, err error) {
	_, _, err = m.Update(k, func(current V, exists bool) (V, Op) {
		old, existed = current, exists
		return v, op
	})
	if err != nil {
		var none V
		return none, false, err
	}
	return old, existed, nil
}

// GetOrSet returns k's value, which becomes v if there is none.
func (m *Map[K, V]) GetOrSet(k K, v V) (actual V, existed bool, err error) {
	actual, _, err = m.Update(k, func(_ V, exists bool) (V, Op) {
		if existed = exists; exists {
			return v, Leave
		}
		return v, Put
	})
	return actual, existed && err == nil, err
}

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
			result, err := m.apply(t, tree.Change{Key: key, When: tree.IfEqual, Expect: value}, nil)
			if removed -= result.Added; err == nil && !result.Applied {
				value, present, err = readForWrite(t, key, &b)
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
