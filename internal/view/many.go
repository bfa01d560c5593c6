package view

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// A convoy is the keys that descend together.
type convoy struct {
	lanes [tree.MaxLanes]tree.Lane
	keys  [tree.MaxLanes][]byte // space for their encodings
}

var convoys = sync.Pool{New: func() any { return new(convoy) }}

// inConvoys calls f for each run of keys, after their descents. If there was no
// point in those, or a key cannot be encoded, it gives f no lanes.
func (m *Map[K, V]) inConvoys(keys []K, f func(first, count int, lanes []tree.Lane) bool) {
	t := m.engine()
	if m.pack != nil || len(keys) < 4 || !t.WantsLanes() {
		f(0, len(keys), nil)
		return
	}
	c := convoys.Get().(*convoy)
	for first, more := 0, true; more && first < len(keys); first += tree.MaxLanes {
		run := keys[first:min(first+tree.MaxLanes, len(keys))]
		lanes := m.board(c, run)
		t.FindMany(lanes)
		more = f(first, len(run), lanes)
	}
	clear(c.lanes[:min(len(keys), tree.MaxLanes)]) // they point into the tree, and at the caller's keys
	convoys.Put(c)
	runtime.KeepAlive(m)
}

func (m *Map[K, V]) board(c *convoy, keys []K) []tree.Lane {
	lanes, coder := c.lanes[:len(keys)], &m.codecs.Keys
	for i := range lanes {
		switch lane := &lanes[i]; {
		case m.direct:
			lane.Word = wordOf(&keys[i], m.flip())
		case coder.isText():
			lane.Key = textOf(&keys[i])
		default:
			var b buffer
			key, err := coder.encode(&keys[i], &b)
			if err != nil {
				return nil
			}
			c.keys[i] = append(c.keys[i][:0], key...)
			lane.Key, lane.Word = c.keys[i], entry.Word(key)
			b.release()
		}
	}
	return lanes
}

// GetMany is Get for each key.
func (m *Map[K, V]) GetMany(keys []K, values []V, found []bool) {
	if len(values) < len(keys) || len(found) < len(keys) {
		panic(fmt.Sprintf("bbtree: GetMany of %d keys into %d values and %d flags", len(keys), len(values), len(found)))
	}
	m.mustBeOpen()
	if m.numbers && m.codecs.Values.shape == plan.Memory && len(keys) >= 4 && m.pack.WantsNumberLanes() {
		m.getManyNumbers(keys, values, found)
		return
	}
	if m.pack != nil && len(keys) >= 4 && m.codecs.Keys.custom == nil && m.pack.WantsLanes() {
		m.getManyPacked(keys, values, found)
		return
	}
	t := m.engine()
	m.inConvoys(keys, func(first, count int, lanes []tree.Lane) bool {
		for i := first; i < first+count; i++ {
			if lanes == nil {
				values[i], found[i] = m.Get(keys[i])
				continue
			}
			lane := &lanes[i-first]
			if !m.direct {
				var v V
				var b buffer
				if found[i] = lane.Found; !m.valueAt(&v, t, lane.Place, &b) {
					v, found[i] = m.fetchValue(lane.Key, &b)
				}
				values[i] = v
				b.release()
				continue
			}
			var v V
			if found[i] = lane.Found; lane.Found {
				v = loadValue[V](lane.Leaf.ValueAt(lane.Index, m.stride()), m.stride())
			}
			if !t.Valid(lane.Leaf, lane.Version) {
				v, found[i] = m.Get(keys[i])
			}
			values[i] = v
		}
		return true
	})
}

// SetMany is Set for each key, in order. The descents made together bring the
// nodes into the cache, where each Set finds them.
func (m *Map[K, V]) SetMany(keys []K, values []V) (applied int, err error) {
	if len(values) != len(keys) {
		return 0, fmt.Errorf("bbtree: SetMany of %d keys and %d values", len(keys), len(values))
	}
	t, err := m.writable()
	if err != nil {
		return 0, err
	}
	var bulk tree.Bulk
	defer t.Await(&bulk, &err)
	awaits := t.AwaitsWrites()
	m.inConvoys(keys, func(first, count int, _ []tree.Lane) bool {
		for ; applied < first+count; applied++ {
			if awaits {
				err = m.setInBulk(keys[applied], values[applied], &bulk)
			} else {
				err = m.Set(keys[applied], values[applied], Returns)
			}
			if err != nil {
				return false
			}
		}
		return true
	})
	return applied, err
}
