package sharing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

// A subject is a map that takes the model's calls.
type subject interface {
	// do calls returned as soon as the call has, which may be before its reply
	// has been read.
	do(c call, returned func()) (reply, error)
	Check() error
	Stats() bbtree.Stats
	Close() error
}

// A shape has entries so large that a few keys split and merge nodes.
type shape struct {
	name string
	keys int
	make func(*arena.Arena) subject
}

var shapes = []shape{
	{"one fixed leaf or a few", 12, subjectOf(wordKey, wideValue, wideID)},
	{"fixed leaves", 40, subjectOf(wordKey, wideValue, wideID)},
	{"text keys, plain values", 24, subjectOf(longKey(100), wideValue, wideID)},
	{"one slotted leaf or a few", 8, subjectOf(longKey(1), textValue(300), textID)},
	{"slotted levels", maxKeys, subjectOf(longKey(240), textValue(70), textID)},
	{"spilled keys", 40, subjectOf(longKey(300), textValue(60), textID)},
	{"spilled values", 6, subjectOf(longKey(1), textValue(2100), textID)},
}

func wordKey(n int) uint64 { return uint64(n) }

// longKey makes runs of four keys share a prefix, so that separators are long too.
func longKey(shared int) func(int) string {
	return func(n int) string { return fmt.Sprint(strings.Repeat(string(rune('a'+n/4)), shared), n%4) }
}

type wide [64]id

func wideValue(v id) wide { return wide(slices.Repeat([]id{v}, len(wide{}))) }

func wideID(w wide) id {
	if w != wideValue(w[0]) {
		return torn
	}
	return w[0]
}

func textValue(length int) func(id) []id {
	return func(v id) []id { return slices.Repeat([]id{v}, length/2-4-int(v%3)) }
}

func textID(text []id) id {
	if len(text) == 0 {
		return absent
	}
	if slices.Min(text) != slices.Max(text) {
		return torn
	}
	return text[0]
}

type mapSubject[K comparable, V any] struct {
	*bbtree.Map[K, V]
	keys  []K
	value func(id) V
	id    func(V) id
}

func subjectOf[K comparable, V any](key func(int) K, value func(id) V, idOf func(V) id) func(*arena.Arena) subject {
	keys := make([]K, maxKeys)
	for n := range keys {
		keys[n] = key(n)
	}
	return func(a *arena.Arena) subject {
		return &mapSubject[K, V]{bbtree.New[K, V](bbtree.WithArena(a)), keys, value, idOf}
	}
}

func (m *mapSubject[K, V]) entry(k K, v V, ok bool) reply {
	if !ok {
		return reply{}
	}
	return reply{key: slices.Index(m.keys, k), value: m.id(v)}
}

func (m *mapSubject[K, V]) do(c call, returned func()) (r reply, err error) {
	if c.verb == snapshot {
		s := m.Snapshot()
		defer s.Close()
		returned()
		return m.read(s)
	}
	defer returned()
	var got V
	k, v, ok := m.keys[c.key], m.value(c.value), false
	switch c.verb {
	case get:
		got, _ = m.Get(k)
	case set:
		err = m.Set(k, v)
	case remove:
		r.existed, err = m.Delete(k)
	case swap:
		got, _, err = m.Swap(k, v)
	case take:
		got, _, err = m.Take(k)
	case getOrSet:
		got, r.existed, err = m.GetOrSet(k, v)
	case toggle:
		_, _, err = m.Update(k, func(old V, exists bool) (V, bbtree.Op) {
			if got = old; exists {
				return v, bbtree.Remove
			}
			return v, bbtree.Put
		})
	case popMin:
		k, got, ok, err = m.PopMin()
		return m.entry(k, got, ok), err
	case popMax:
		k, got, ok, err = m.PopMax()
		return m.entry(k, got, ok), err
	case ceiling:
		return m.entry(m.From(k).Min()), nil
	case floor:
		return m.entry(m.To(k).Max()), nil
	case least:
		return m.entry(m.Min()), nil
	case greatest:
		return m.entry(m.Max()), nil
	case clearAll:
		err = m.Clear()
	case commit:
		var b bbtree.Batch
		for _, k := range m.keys[c.key:min(c.key+1+batchDeletes, maxKeys)] {
			m.DeleteIn(&b, k)
		}
		m.SetIn(&b, k, v)
		err = m.Commit(&b)
	}
	r.value = m.id(got)
	return r, err
}

func (m *mapSubject[K, V]) read(s *bbtree.Snapshot[K, V]) (r reply, err error) {
	count := 0
	for k, v := range s.All() {
		n := slices.Index(m.keys, k)
		if n < 0 {
			return r, fmt.Errorf("a snapshot has the unknown key %v", k)
		}
		r.all[n] = m.id(v)
		count++
	}
	if count != s.Len() {
		return r, fmt.Errorf("a snapshot has %d entries, and its Len is %d", count, s.Len())
	}
	return r, s.Check()
}
