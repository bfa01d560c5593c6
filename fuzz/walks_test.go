package fuzz

import "github.com/offheap-go/bbtree/bbtree"

func (r *run[K, V]) walkOperations() []operation {
	return []operation{
		{"loop that writes", 3, r.loopAndWrite},
		{"cursor", 8, r.moveCursor},
	}
}

// loopAndWrite expects each key to be the successor, at that moment, of the last.
func (r *run[K, V]) loopAndWrite() {
	span, keep := r.anySpan(r.m)
	seq, step := span.All(), 1
	if r.flip() {
		seq, step = span.Backward(), -1
	}
	left, period, kind := 1+r.size(10), 1+r.size(6), r.intn(6)
	next, ok := r.want.end(step, keep)
	for k, v := range seq {
		r.expectEntry("loop", answerOf(k, v, true), next, ok)
		if left--; left == 0 {
			return
		}
		if left%period == 0 {
			r.writeNear(k, step, kind)
		}
		next, ok = r.want.neighbour(k, step, false, keep)
	}
	r.expect("the loop ended early", ok, false)
}

func (r *run[K, V]) writeNear(k K, step, kind int) {
	next, ok := r.want.neighbour(k, step, false, func(K) bool { return true })
	switch {
	case kind == 0:
		r.delete(k)
	case kind == 1:
		r.set(k)
	case kind == 2 && ok:
		r.delete(next.key)
	case kind == 3 && ok:
		r.set(next.key)
	case kind == 4:
		r.set(r.key(r.serial % r.keys))
	default:
		operations := append(r.writeOperations(), r.snapshotOperations()...)
		if len(r.rest) > 0 && r.serial < maxWrites {
			operations[r.intn(len(operations))].do()
		}
	}
}

// A tracked cursor stays open across other operations, beside its model.
type tracked[K any, V comparable] struct {
	*bbtree.Cursor[K, V]
	keep  filter[K]
	at    pair[K, V]
	valid bool
}

func (r *run[K, V]) moveCursor() {
	slot := &r.cursors[r.intn(len(r.cursors))]
	if *slot == nil || r.intn(8) == 0 {
		span, keep := r.anySpan(r.m)
		*slot = &tracked[K, V]{Cursor: span.Cursor(), keep: keep}
	}
	c := *slot
	r.expectCursor(c, c.Valid())
	if !c.valid && r.intn(4) > 0 || r.intn(8) == 0 {
		r.placeCursor(c)
	}
	move, step := c.Next, 1
	if r.flip() {
		move, step = c.Prev, -1
	}
	for range r.size(7) {
		if c.valid {
			c.at, c.valid = r.want.neighbour(c.at.key, step, false, c.keep)
		}
		r.expectCursor(c, move())
	}
	if c.valid {
		r.writeNear(c.at.key, step, r.intn(5))
	}
}

func (r *run[K, V]) placeCursor(c *tracked[K, V]) {
	switch k := r.anyKey(); r.intn(4) {
	case 0:
		c.at, c.valid = r.want.end(1, c.keep)
		r.expectCursor(c, c.First())
	case 1:
		c.at, c.valid = r.want.end(-1, c.keep)
		r.expectCursor(c, c.Last())
	case 2:
		c.at, c.valid = r.want.neighbour(k, 1, true, c.keep)
		r.expectCursor(c, c.Seek(k))
	case 3:
		c.at, c.valid = r.want.neighbour(k, -1, true, c.keep)
		r.expectCursor(c, c.SeekFloor(k))
	}
}

func (r *run[K, V]) expectCursor(c *tracked[K, V], moved bool) {
	r.expectEntry("cursor", answerOf(c.Key(), c.Value(), moved), c.at, c.valid)
}
