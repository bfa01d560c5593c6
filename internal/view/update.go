package view

import (
	"fmt"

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
