package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

var errHostile = errors.New("the codec's own failure")

// A hostile codec breaks one promise, as often as it is told to.
type hostile struct {
	lie, period, calls int
	own                []byte
	reenter            func()
}

const hostileLies = 12

func (*hostile) Name() string { return "hostile" }

// turn returns the lie to tell now, or -1.
func (c *hostile) turn() int {
	if c.calls++; c.calls > 1e6 {
		panic("a call does not end")
	}
	if c.calls%c.period != 0 {
		return -1
	}
	return c.lie
}

func (c *hostile) Append(dst []byte, v uint64) ([]byte, error) {
	switch c.turn() {
	case 0: // a key is never the same twice
		v = mix(c.calls)
	case 1:
		return append(dst, bytes.Repeat([]byte{byte(v)}, int(mix(c.calls)>>53))...), nil
	case 2:
		return nil, nil
	case 3: // one buffer for every call
		c.own = binary.BigEndian.AppendUint64(c.own[:0], v)
		return c.own, nil
	case 4:
		clear(dst[:min(cap(dst), 1<<10)])
	case 5:
		return dst, errHostile
	case 6:
		panic(errHostile)
	case 7:
		if c.calls%64 == 0 {
			return make([]byte, 64<<10+1), nil
		}
	}
	return binary.BigEndian.AppendUint64(dst, v), nil
}

func (c *hostile) Decode(src []byte) (v uint64, err error) {
	if len(src) == 8 {
		v = binary.BigEndian.Uint64(src)
	}
	switch c.turn() {
	case 8: // it decodes in place
		clear(src)
	case 9:
		return v, errHostile
	case 10:
		panic(errHostile)
	case 11:
		c.reenter()
	}
	return v, nil
}

// hostileCalls may give any answer, and any error.
func hostileCalls(m face[uint64, uint64], k uint64, count int) []func() {
	keys := make([]uint64, count)
	for i := range keys {
		keys[i] = k + uint64(i)
	}
	return []func(){
		func() { _, _ = m.SetMany(keys, keys) },
		func() { _ = m.Insert(zip(keys, keys)) },
		func() { m.GetMany(keys, make([]uint64, count), make([]bool, count)) },
		func() { _, _, _ = m.Swap(k, k) },
		func() { _, _, _ = m.Take(k) },
		func() { _, _ = m.Delete(k) },
		func() { _, _, _, _ = m.PopMin() },
		func() { _, _, _, _ = m.PopMax() },
		func() { _, _ = m.DeleteRange(m.Range(k, k+uint64(count))) },
		func() { _, _ = m.DeleteFunc(func(key, _ uint64) bool { return key%4 == k%4 }) },
		func() { m.To(k).Max() },
		func() {
			for key := range m.From(k).All() {
				if key%8 == 0 {
					_, _ = m.Delete(key)
				}
			}
		},
		func() {
			s := m.Snapshot()
			defer s.Close()
			c := s.Cursor()
			for ok := c.SeekFloor(k); ok; ok = c.Prev() {
				c.Key()
				c.Value()
			}
		},
	}
}

// withoutFault passes on any panic but those that a bad codec has earned.
func withoutFault(call func()) {
	defer func() {
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, errHostile) {
			panic(cause)
		}
	}()
	call()
}

func FuzzHostileCodecs(f *testing.F) {
	for lie := range uint8(hostileLies) {
		for _, period := range []uint8{0, 6} {
			f.Add(lie, period, lie%2 == 0, seededScript(uint64(lie), 300))
			f.Add(lie, period, lie%2 == 1, seededScript(uint64(period), 300))
		}
	}
	f.Fuzz(func(t *testing.T, lie, period uint8, shared bool, data []byte) {
		a := arena.New()
		defer a.Close()
		c := &hostile{lie: int(lie) % hostileLies, period: int(period) + 1}
		m := newFace[uint64, uint64](shared, bbtree.WithArena(a), bbtree.WithKeys[uint64](c), bbtree.WithValues[uint64](c))
		c.reenter = func() { _, _ = m.Delete(uint64(c.calls % 4096)) }
		for s := (script{data[:min(len(data), 600)]}); len(s.rest) > 0; c.calls %= 1 << 16 {
			calls := hostileCalls(m, uint64(s.intn(4096)), s.size(9))
			withoutFault(calls[s.intn(len(calls))])
		}
		c.lie = -1
		if err := errors.Join(m.Check(), m.Close()); err != nil || a.Stats().UsedBytes != 0 {
			t.Fatalf("the map leaves %d bytes: %v", a.Stats().UsedBytes, err)
		}
	})
}
