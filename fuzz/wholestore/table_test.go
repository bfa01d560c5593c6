package wholestore

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/bbtree"
)

const tableCount = 4

// layouts are the store's maps. Each spells keys so that they keep their order.
var layouts = [tableCount]struct {
	name  string
	width uint32 // of every value, or 0 if they vary
	open  func(s *bbtree.Store, name string) (table, error)
}{
	{"words", 8, spelling[uint64, uint64]{wordKey, wordNumber, wordValue, equal[uint64]}.open},
	{"records", 600, spelling[uint32, [600]byte]{same, same, recordValue, equal[[600]byte]}.open},
	{"blobs", 0, spelling[uint64, []byte]{wordKey, wordNumber, cell.bytes, bytes.Equal}.open},
	{"texts", 0, spelling[string, []byte]{textKey, textNumber, cell.bytes, bytes.Equal}.open},
}

func same(n uint32) uint32            { return n }
func equal[T comparable](a, b T) bool { return a == b }
func wordKey(n uint32) uint64         { return uint64(n)<<20 | uint64(n*stride>>12) }
func wordNumber(k uint64) uint32      { return uint32(k >> 20) }
func wordValue(c cell) uint64         { return uint64(c.seed) * stride }
func recordValue(c cell) [600]byte    { return [600]byte(c.bytes()) }

const textBase = 100_000_000 // gives every number as many digits

func textKey(n uint32) string {
	tail := n % 13
	if n%1009 == 1008 {
		tail = 3000 // too long to lie in a node
	}
	return strconv.Itoa(int(textBase+n)) + strings.Repeat("/", int(tail))
}

func textNumber(k string) uint32 { return uint32(must(strconv.Atoi(k[:9])) - textBase) }

// A table is a map of any types, seen as numbered keys and cells.
type table interface {
	Len() int
	Clear() error
	Check() error
	Restore(io.Reader) error

	holds(key uint32, c cell) bool
	// write makes the call. It returns how many edits it says it made, or untold.
	write(o op, edits iter.Seq[edit]) (int, error)
	stage(b *bbtree.Batch, e edit)
	// compare reads the snapshot, or the live map if that is nil.
	compare(want []cell, in *bbtree.StoreSnapshot) error
}

const untold = -1

type spelling[K comparable, V any] struct {
	key    func(uint32) K
	number func(K) uint32
	value  func(cell) V
	equal  func(V, V) bool
}

type typedTable[K comparable, V any] struct {
	*bbtree.Map[K, V]
	spelling[K, V]
}

func (s spelling[K, V]) open(store *bbtree.Store, name string) (table, error) {
	m, err := bbtree.OpenMap[K, V](store, name)
	if err != nil {
		return nil, err
	}
	return &typedTable[K, V]{m, s}, checkOwner(m, store)
}

func (t *typedTable[K, V]) holds(key uint32, c cell) bool {
	v, ok := t.Get(t.key(key))
	return ok == c.present() && (!ok || t.equal(v, t.value(c)))
}

func (t *typedTable[K, V]) write(o op, edits iter.Seq[edit]) (int, error) {
	switch o.kind {
	case opSet:
		e := o.put(0)
		return untold, t.Set(t.key(e.key), t.value(e.cell))
	case opInsert:
		return untold, t.Insert(func(yield func(K, V) bool) {
			for e := range edits {
				if !yield(t.key(e.key), t.value(e.cell)) {
					return
				}
			}
		})
	case opSetMany:
		keys, values := make([]K, 0, o.count), make([]V, 0, o.count)
		for e := range edits {
			keys = append(keys, t.key(e.key))
			values = append(values, t.value(e.cell))
		}
		return t.SetMany(keys, values)
	case opDelete:
		existed, err := t.Delete(t.key(o.keys.lo))
		if existed && err == nil {
			return 1, nil
		}
		return 0, err
	case opDeleteRange:
		return t.DeleteRange(t.Range(t.key(o.keys.lo), t.key(o.keys.hi)))
	case opDeleteFunc:
		return t.DeleteFunc(func(k K, _ V) bool { return o.removes(t.number(k)) })
	case opClear:
		return untold, t.Clear()
	}
	panic(o.kind)
}

func (t *typedTable[K, V]) stage(b *bbtree.Batch, e edit) {
	if e.cell.present() {
		t.SetIn(b, t.key(e.key), t.value(e.cell))
	} else {
		t.DeleteIn(b, t.key(e.key))
	}
}

func (t *typedTable[K, V]) compare(want []cell, in *bbtree.StoreSnapshot) error {
	var reader bbtree.Reader[K, V] = t.Map
	if in != nil {
		reader = t.SnapshotIn(in)
	}
	var next uint32
	remains := func() bool {
		for int(next) < len(want) && !want[next].present() {
			next++
		}
		return int(next) < len(want)
	}
	entries := 0
	for k, v := range reader.All() {
		switch {
		case !remains() || t.number(k) < next:
			return fmt.Errorf("key %d should be absent", t.number(k))
		case k != t.key(next):
			return fmt.Errorf("key %d is missing", next)
		case !t.equal(v, t.value(want[next])):
			return fmt.Errorf("key %d has another value", next)
		}
		next++
		entries++
	}
	if remains() {
		return fmt.Errorf("key %d is missing", next)
	}
	if reader.Len() != entries {
		return fmt.Errorf("the length is %d, with %d entries", reader.Len(), entries)
	}
	return nil
}
