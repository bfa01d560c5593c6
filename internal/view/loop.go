package view

import (
	"iter"
	"unsafe"

	"github.com/offheap-go/bbtree/page"
)

// A loop decodes a walk a run at a time, so that the function that yields is
// small enough to be inlined, and the body of the user's loop into it.
type loop[K, V any] struct {
	walker
	keys   []K
	values []V
	count  int // of the run

	// A direct map's run is not copied, but read from its leaf.
	leaf       *page.Node
	step       int
	last, flip int64

	m        *Map[K, V]
	wants    parts
	at       int // where the run starts in the batch or the leaf
	most     int // entries in a batch
	ahead    int // entries that a custom codec may decode next
	keyRun   run[K]
	valueRun run[V]
}

// parts says which halves of each entry a loop decodes.
type parts uint8

const (
	keyPart parts = 1 << iota
	valuePart
	inPlace // where the map is direct
)

// All yields the span's entries in ascending order.
func (s Span[K, V]) All() iter.Seq2[K, V] { return s.entries(false, keyPart|valuePart) }

// Backward yields them in descending order.
func (s Span[K, V]) Backward() iter.Seq2[K, V] { return s.entries(true, keyPart|valuePart) }

func (s Span[K, V]) entries(backward bool, wants parts) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for l := s.loop(backward, wants|inPlace); l != nil; {
			leaf, guard, used := l.leaf, l.guard, 0
			for i := l.at; used < l.count; i += l.step {
				var k K
				var v V
				if unsafe.Sizeof(k) <= 8 && leaf != nil {
					word, value := leaf.Pair(i, unsafe.Sizeof(v))
					if v = load[V](value); !guard.Holds() {
						break
					}
					l.last = word
					setWord(&k, word, l.flip)
				} else if used == 0 || guard.Holds() {
					k, v = l.keys[used], l.values[used]
				} else {
					break
				}
				if used++; !yield(k, v) {
					l.release()
					return
				}
			}
			l = l.next(used)
		}
	}
}

// Keys yields the span's keys in ascending order.
func (s Span[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		s.entries(false, keyPart)(func(k K, _ V) bool { return yield(k) })
	}
}

// Values yields the span's values in the order of their keys.
func (s Span[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		s.entries(false, valuePart)(func(_ K, v V) bool { return yield(v) })
	}
}

// Raw lends the span's encoded entries in ascending order.
func (s Span[K, V]) Raw() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		c := Cursor[K, V]{span: s, w: walkers.Get().(*walker)}
		for ok := c.First(); ok && yield(c.w.batch.Key(c.at), c.w.batch.Value(c.at)); {
			ok = c.Next()
		}
		c.w.release()
	}
}

// loop returns a loop at its first run, or nil if there is none.
func (s *Span[K, V]) loop(backward bool, wants parts) *loop[K, V] {
	if s.m == nil {
		return nil
	}
	l := s.m.newLoop(wants)
	s.start(&l.walker, backward, wants&valuePart == 0)
	if s.m.direct && wants&inPlace != 0 {
		if l.step, l.flip = 1, s.m.flip; backward {
			l.step = -1
		}
		return l.borrowRun(0)
	}
	first := l.most
	if !s.m.direct && !s.m.numbers {
		first = min(first, 16) // decoding costs, and the loop may not go far
	}
	l.fill(0, first)
	return l.decodeRun()
}

func (m *Map[K, V]) newLoop(wants parts) *loop[K, V] {
	l, _ := m.coders().loops.Get().(*loop[K, V])
	if l == nil {
		const runBytes = 32 << 10
		l = new(loop[K, V])
		l.most = min(1+runBytes/int(1+unsafe.Sizeof(l.keys[0])+unsafe.Sizeof(l.values[0])), longestBatch)
	}
	l.m, l.wants, l.at, l.leaf, l.ahead = m, wants, 0, nil, 1
	return l
}

// next returns the loop at the run after that many entries of this one, or nil.
func (l *loop[K, V]) next(used int) *loop[K, V] {
	l.m.mustBeOpen()
	if l.leaf != nil {
		return l.borrowRun(used)
	}
	if l.at += used; l.at == l.batch.Len || !l.guard.Holds() {
		l.refill(l.at, l.most)
		l.at = 0
	}
	return l.decodeRun()
}

func (l *loop[K, V]) borrowRun(used int) *loop[K, V] {
	if l.leaf, l.at, l.count = l.tree.Lend(used, l.last); l.leaf == nil {
		l.release()
		return nil
	}
	l.guard = l.tree.Guard
	return l
}

func (l *loop[K, V]) release() {
	pool := &l.m.coders().loops
	l.m = nil
	l.stop()
	pool.Put(l)
}

// decodeRun decodes the batch from l.at on, or as much of that as it should.
func (l *loop[K, V]) decodeRun() *loop[K, V] {
	c, count := l.m.coders(), l.batch.Len-l.at
	if count == 0 {
		l.release()
		return nil
	}
	if c.Keys.custom != nil || c.Values.custom != nil {
		// Their cost is unknown, so they run little further than the loop has come.
		count, l.ahead = min(count, l.ahead), min(4*l.ahead, longestBatch)
	}
	if l.wants&keyPart == 0 {
		l.keys = l.keyRun.room(count)
	} else {
		l.keys = l.keyRun.decodeKeys(&c.Keys, l.batch, l.at, count)
	}
	if l.count = len(l.keys); l.wants&valuePart == 0 {
		l.values = l.valueRun.room(l.count)
	} else {
		l.values = l.valueRun.decodeValues(&c.Values, l.batch, l.at, l.count)
	}
	l.count = len(l.values)
	l.keys = l.keys[:l.count]
	return l
}
