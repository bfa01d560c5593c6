package view

import (
	"fmt"
	"runtime"

	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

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
	t, err := m.writable()
	if err != nil {
		return now, false, err
	}
	var b buffer // after a panic in f, the collector gets its space
	key, err := m.codecs.Keys.encode(&k, &b)
	if keys := &m.codecs.Keys; keys.shape == plan.Bytes || keys.custom != nil {
		key = b.keepSpare(append(b.spare(), key...)) // f may reuse the caller's slice
	}
	for done := false; err == nil && !done; {
		now, present, done, err = m.tryUpdate(t, key, f)
	}
	b.release()
	runtime.KeepAlive(m)
	return now, present, err
}

func (m *Map[K, V]) tryUpdate(t *tree.Tree, key []byte, f func(V, bool) (V, Op)) (now V, present, done bool, err error) {
	var none V
	var stored, encoded buffer
	var spot tree.Spot
	var c tree.Change
	values := &m.codecs.Values
	if c.Expect, present, err = m.readForWrite(t, key, &stored, &spot); present && !values.decodePlain(&now, c.Expect) {
		now, err = values.consume(stored.keepSpare(append(stored.spare(), c.Expect...)))
	}
	if err != nil {
		return none, false, false, err
	}
	if c.Key, c.When = key, tree.IfAbsent; present {
		c.When = tree.IfEqual
	}
	switch next, op := f(now, present); {
	case op == Leave || op == Remove && !present:
		done = true
	case op == Put:
		if c.Value, err = values.encode(&next, &encoded); err == nil {
			done, err = t.ApplyAt(&spot, &c)
		}
		now, present = next, true
	case op == Remove:
		now, present, c.Remove = none, false, true
		done, err = t.ApplyAt(&spot, &c)
	default:
		err = fmt.Errorf("bbtree: Update's function returned Op %d, which is not Leave, Put or Remove", op)
	}
	stored.release()
	encoded.release()
	if !done {
		return none, false, false, err
	}
	return now, present, true, err
}

// readForWrite copies key's encoded value into b.
func (m *Map[K, V]) readForWrite(t *tree.Tree, key []byte, b *buffer, spot *tree.Spot) (value []byte, found bool, err error) {
	if width := m.codecs.Values.Width; 0 <= width && width <= len(b.short) {
		return t.GetForWrite(key, b.short[:0], spot)
	}
	grown, found, err := t.GetForWrite(key, b.space(), spot)
	return b.keep(grown), found, err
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
