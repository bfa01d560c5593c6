package view

import (
	"sync/atomic"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/plan"
)

// packedEnd is Span.End for a packed file.
func (s *Span[K, V]) packedEnd(last bool) (k K, v V, ok bool) {
	lo, hi := s.lo.gap(), s.hi.gap()
	at, ok := s.m.pack.First(&lo, &hi, last)
	if !ok {
		return k, v, false
	}
	if last {
		return s.m.packedEntry(at, hi.Key)
	}
	return s.m.packedEntry(at, lo.Key)
}

// packedEntry decodes the entry at a place. See packfile.File.Key for near.
func (m *Map[K, V]) packedEntry(at packfile.Place, near []byte) (k K, v V, ok bool) {
	if unsafe.Sizeof(k) <= 8 && m.numbers {
		setWord(&k, m.pack.Numbers(at, memoryOf(&v)), m.flip())
		return k, v, true
	}
	return m.decodePacked(at, near)
}

func (m *Map[K, V]) decodePacked(at packfile.Place, near []byte) (k K, v V, ok bool) {
	var b buffer
	var space [192]byte // enough for most, with room to copy in blocks
	if c := &m.codecs.Keys; unsafe.Sizeof(k) <= 8 && c.isInteger() {
		setWord(&k, m.pack.Word(at), c.flip)
	} else if !c.isPlain() || !c.decodePlain(&k, m.pack.Key(space[:], at, near)) {
		k = c.mustConsume(b.keep(m.pack.Key(b.space(), at, near)))
	}
	if c := &m.codecs.Values; c.isText() {
		setText(&v, c.shape, m.pack.AppendValue(nil, at))
	} else if !c.flat || !c.decodePlain(&v, m.pack.AppendValue(space[:0], at)) {
		v = c.mustConsume(b.keepSpare(m.pack.AppendValue(b.spare(), at)))
	}
	b.release()
	return k, v, true
}

// A Packed is the map in a packed file. That never changes, so its first and last
// entries are decoded once, if callers can share them.
type Packed[K, V any] struct {
	m    Map[K, V]
	ends [2]atomic.Pointer[decoded[K, V]]
}

type decoded[K, V any] struct {
	key   K
	value V
}

// Map returns what has the other reads.
func (p *Packed[K, V]) Map() *Map[K, V] { return &p.m }

// Min returns the first entry.
func (p *Packed[K, V]) Min() (K, V, bool) { return p.end(&p.ends[0], false) }

// Max returns the last entry.
func (p *Packed[K, V]) Max() (K, V, bool) { return p.end(&p.ends[1], true) }

func (p *Packed[K, V]) end(kept *atomic.Pointer[decoded[K, V]], last bool) (K, V, bool) {
	if e := kept.Load(); e != nil && !p.m.pack.Closed() {
		return e.key, e.value, true
	}
	s := p.m.Span()
	k, v, ok := s.End(last)
	if ok && p.m.codecs.Keys.canShare(&k) && p.m.codecs.Values.canShare(&v) {
		kept.Store(&decoded[K, V]{k, v})
	}
	return k, v, ok
}

// canShare reports whether v is short, and no copy of it can change another.
func (c *Coder[T]) canShare(v *T) bool {
	return c.flat && c.Width <= textBlock || c.shape == plan.String && len(textOf(v)) <= textBlock
}
