package view

import (
	"iter"
	"unsafe"

	"github.com/offheap-go/bbtree/page"
)

// A loop takes a walk a run at a time, so that the function that yields is
// small enough to be inlined, and the body of the user's loop into it.
type loop[K, V any] struct {
	walker
	keys   []K
	values []V

	// A direct map's run is not copied, but read from its leaf.
	columns    page.Columns
	last, flip int64
	stride     uintptr

	first, end, step int // of the run, in keys and values or in the leaf

	m        *Map[K, V]
	wants    parts
	at       int // where a decoded run starts in the batch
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
			i, columns, guard, open := l.first, l.columns, l.guard, l.open
			for i != l.end {
				var k K
				var v V
				if unsafe.Sizeof(k) <= 8 && columns.Leaf != nil {
					stride := unsafe.Sizeof(v)
					if stride > unsafe.Alignof(v) { // Map.stride, at less cost to inlining
						stride = l.stride
					}
					word, value := columns.Pair(i, unsafe.Sizeof(v), stride)
					if v = loadValue[V](value, stride); !guard.Holds() || !open.Holds() {
						break
					}
					l.last, k = word, keyOf[K](word, l.flip)
				} else if i == 0 || guard.Holds() && open.Holds() {
					k, v = l.keys[i], l.values[i]
				} else {
					break
				}
				if i += l.step; !yield(k, v) {
					l.release()
					return
				}
			}
			l = l.next(i)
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
		if s.m == nil {
			return
		}
		w := walkers.Get().(*walker)
		s.m.watch(w)
		s.start(w, false, false)
		w.fill(0, 1)
		for at := 0; at < w.batch.Len && yield(w.batch.Key(at), w.batch.Value(at)); {
			if !w.open.Holds() {
				s.m.watch(w)
			}
			if at++; at == w.batch.Len || !w.guard.Holds() {
				w.refill(at, longestBatch)
				at = 0
			}
		}
		w.release()
	}
}

// loop returns a loop at its first run, or nil if there is none.
func (s *Span[K, V]) loop(backward bool, wants parts) *loop[K, V] {
	if s.m == nil {
		return nil
	}
	l := s.m.newLoop(wants)
	s.start(&l.walker, backward, wants&valuePart == 0)
	if l.m.watch(&l.walker); s.m.direct && wants&inPlace != 0 {
		if l.flip, l.stride = s.m.flip(), s.m.stride(); backward {
			l.step = -1
		}
		return l.borrowRun(false)
	}
	first := l.most
	c := s.m.coders()
	if l.tree.Gives = c.Values.isText(); !c.Keys.flat || !c.Values.flat {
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
	l.m, l.wants, l.at, l.ahead = m, wants, 0, 1
	l.first, l.step = 0, 1
	return l
}

// next returns the loop at its next run, or nil. It is given the first entry of
// this run that has not been used.
func (l *loop[K, V]) next(unused int) *loop[K, V] {
	if !l.open.Holds() {
		l.m.watch(&l.walker)
	}
	if l.columns.Leaf != nil {
		if unused != l.first {
			l.tree.Pass(l.last)
		}
		return l.borrowRun(unused == l.end)
	}
	if l.at += unused; l.at == l.batch.Len || !l.guard.Holds() {
		l.refill(l.at, l.most)
		l.at = 0
	}
	return l.decodeRun()
}

func (l *loop[K, V]) borrowRun(usedUp bool) *loop[K, V] {
	leaf, first, end := l.tree.Lend(usedUp)
	if leaf == nil {
		l.release()
		return nil
	}
	l.columns, l.first, l.end, l.guard = leaf.Columns(), first, end, l.tree.Guard
	return l
}

func (l *loop[K, V]) release() {
	pool := &l.m.coders().loops
	l.m, l.columns = nil, page.Columns{}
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
		count, l.ahead = min(count, l.ahead), min(batchGrowth*l.ahead, longestBatch)
	}
	if l.wants&keyPart == 0 {
		l.keys = l.keyRun.room(count)
	} else {
		l.keys = l.keyRun.decodeKeys(&c.Keys, l.batch, l.at, count)
	}
	if l.wants&valuePart == 0 {
		l.values = l.valueRun.room(len(l.keys))
	} else if l.tree.Given != nil {
		l.values = l.valueRun.room(1)
		setText(&l.values[0], c.Values.shape, l.tree.Given)
	} else {
		l.values = l.valueRun.decodeValues(&c.Values, l.batch, l.at, len(l.keys))
	}
	l.end = len(l.values)
	l.keys = l.keys[:l.end]
	return l
}
