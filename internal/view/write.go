package view

import (
	"runtime"
	"unsafe"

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
		t, word, done := m.tree.Load(), wordOf(&k, m.flip()), false
		if unsafe.Sizeof(v) == 8 && t.HasPairs() {
			done = t.PutPair(word, load[uint64](unsafe.Pointer(&v)))
		} else {
			done = t.PutWord(word, memoryOf(&v)[:m.stride()])
		}
		if done {
			runtime.KeepAlive(m)
			return nil
		}
	} else if m.lends {
		if _, done := m.tree.Load().PutBytes(m.codecs.Keys.lend(&k), m.codecs.Values.lend(&v)); done {
			runtime.KeepAlive(m)
			return nil
		}
	}
	_, err := m.write(&k, &v, face, nil)
	return err
}

// Delete removes k.
func (m *Map[K, V]) Delete(k K, face Face) (existed bool, err error) {
	if unsafe.Sizeof(k) <= 8 && m.direct {
		t, word, done := m.tree.Load(), wordOf(&k, m.flip()), false
		if t.HasPairs() {
			existed, done = t.DeletePair(word)
		} else {
			existed, done = t.DeleteWord(word)
		}
		if done {
			runtime.KeepAlive(m)
			return existed, nil
		}
	} else if m.lends {
		if existed, done := m.tree.Load().DeleteBytes(m.codecs.Keys.lend(&k)); done {
			runtime.KeepAlive(m)
			return existed, nil
		}
	}
	return m.write(&k, nil, face, nil)
}

// write sets k, or removes it if v is nil.
func (m *Map[K, V]) write(k *K, v *V, face Face, bulk *tree.Bulk) (existed bool, err error) {
	if face == Panics && m.tree.Load() == nil {
		m.Unsync()
	}
	t, err := m.live()
	var b, valueBuffer buffer
	c := tree.Change{Bulk: bulk}
	var result tree.Result
	if err == nil {
		c.Key, err = m.codecs.Keys.encode(k, &b)
	}
	if c.Remove = v == nil; err == nil && !c.Remove {
		valueBuffer.takeSpare(&b)
		c.Value, err = m.codecs.Values.encode(v, &valueBuffer)
	}
	if err == nil && (m.lends || m.direct && !c.Remove) { // the short cut has been tried
		result, err = t.ApplyInFull(&c)
	} else if err == nil {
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
