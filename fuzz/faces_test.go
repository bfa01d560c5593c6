package fuzz

import (
	"errors"
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// A face is what both maps can do, in bbtree.Map's signatures.
type face[K, V any] interface {
	bbtree.Reader[K, V]
	Set(K, V) error
	Swap(K, V) (V, bool, error)
	GetOrSet(K, V) (V, bool, error)
	Update(K, func(V, bool) (V, bbtree.Op)) (V, bool, error)
	Delete(K) (bool, error)
	Take(K) (V, bool, error)
	PopMin() (K, V, bool, error)
	PopMax() (K, V, bool, error)
	Clear() error
	SetMany([]K, []V) (int, error)
	Insert(iter.Seq2[K, V]) error
	DeleteRange(bbtree.Span[K, V]) (int, error)
	DeleteFunc(func(K, V) bool) (int, error)
	Snapshot() *bbtree.Snapshot[K, V]
}

func newFace[K, V any](shared bool, opts ...bbtree.Option) face[K, V] {
	if shared {
		return bbtree.New[K, V](opts...)
	}
	return unsyncFace[K, V]{unsync.New[K, V](opts...)}
}

// unsyncFace returns the errors that an unsync.Map panics with.
type unsyncFace[K, V any] struct{ *unsync.Map[K, V] }

// catchRefusal, deferred, recovers from a write that was refused for its size.
func catchRefusal(err *error) {
	if cause := recover(); cause != nil {
		if *err, _ = cause.(error); !errors.Is(*err, bbtree.ErrFull) && !errors.Is(*err, bbtree.ErrTooLarge) {
			panic(cause)
		}
	}
}

func (f unsyncFace[K, V]) Set(k K, v V) (err error) {
	defer catchRefusal(&err)
	f.Map.Set(k, v)
	return nil
}

func (f unsyncFace[K, V]) Swap(k K, v V) (old V, existed bool, err error) {
	defer catchRefusal(&err)
	old, existed = f.Map.Swap(k, v)
	return old, existed, nil
}

func (f unsyncFace[K, V]) GetOrSet(k K, v V) (actual V, existed bool, err error) {
	defer catchRefusal(&err)
	actual, existed = f.Map.GetOrSet(k, v)
	return actual, existed, nil
}

func (f unsyncFace[K, V]) Update(k K, change func(V, bool) (V, bbtree.Op)) (now V, present bool, err error) {
	defer catchRefusal(&err)
	now, present = f.Map.Update(k, change)
	return now, present, nil
}

// SetMany cannot say how far a refused call got, and gives -1.
func (f unsyncFace[K, V]) SetMany(keys []K, values []V) (applied int, err error) {
	defer catchRefusal(&err)
	applied = -1
	return f.Map.SetMany(keys, values), nil
}

func (f unsyncFace[K, V]) Insert(seq iter.Seq2[K, V]) (err error) {
	defer catchRefusal(&err)
	f.Map.Insert(seq)
	return nil
}

func (f unsyncFace[K, V]) Delete(k K) (bool, error) { return f.Map.Delete(k), nil }

func (f unsyncFace[K, V]) Take(k K) (V, bool, error) {
	v, existed := f.Map.Take(k)
	return v, existed, nil
}

func (f unsyncFace[K, V]) PopMin() (K, V, bool, error) {
	k, v, ok := f.Map.PopMin()
	return k, v, ok, nil
}

func (f unsyncFace[K, V]) PopMax() (K, V, bool, error) {
	k, v, ok := f.Map.PopMax()
	return k, v, ok, nil
}

func (f unsyncFace[K, V]) Clear() error {
	f.Map.Clear()
	return nil
}

func (f unsyncFace[K, V]) DeleteRange(s bbtree.Span[K, V]) (int, error) {
	return f.Map.DeleteRange(s), nil
}

func (f unsyncFace[K, V]) DeleteFunc(pick func(K, V) bool) (int, error) {
	return f.Map.DeleteFunc(pick), nil
}
