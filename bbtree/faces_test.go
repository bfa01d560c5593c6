package bbtree_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// A face is either memory map, for the rules that hold for both.
type face[K, V any] struct {
	bbtree.Reader[K, V]
	trySet      func(K, V) error
	delete      func(K) bool
	deleteRange func(bbtree.Span[K, V]) int
	clear       func()
	snapshot    func() *bbtree.Snapshot[K, V]
}

func (f face[K, V]) set(k K, v V) { must(f.trySet(k, v)) }

func sharedFace[K, V any](opts ...bbtree.Option) face[K, V] {
	m := bbtree.New[K, V](opts...)
	return face[K, V]{
		Reader: m, trySet: m.Set, snapshot: m.Snapshot,
		delete:      func(k K) bool { return result(m.Delete(k)) },
		deleteRange: func(s bbtree.Span[K, V]) int { return result(m.DeleteRange(s)) },
		clear:       func() { must(m.Clear()) },
	}
}

func unsyncFace[K, V any](opts ...bbtree.Option) face[K, V] {
	m := unsync.New[K, V](opts...)
	return face[K, V]{
		Reader: m, delete: m.Delete, deleteRange: m.DeleteRange, clear: m.Clear, snapshot: m.Snapshot,
		trySet: func(k K, v V) error { return panicOf(func() { m.Set(k, v) }) },
	}
}

// A maker makes maps of one face.
type maker[K, V any] func(...bbtree.Option) face[K, V]

func eachMaker[K, V any](t *testing.T, test func(*testing.T, maker[K, V])) {
	t.Run("shared", func(t *testing.T) { test(t, sharedFace[K, V]) })
	t.Run("unsync", func(t *testing.T) { test(t, unsyncFace[K, V]) })
}

// eachFace runs a test on a new map of each face, which must be whole afterwards.
func eachFace[K, V any](t *testing.T, test func(*testing.T, face[K, V]), opts ...bbtree.Option) {
	eachMaker(t, func(t *testing.T, newMap maker[K, V]) {
		m := newMap(opts...)
		test(t, m)
		checkAndClose(t, m)
	})
}

func checkAndClose[K, V any](t *testing.T, m bbtree.Reader[K, V]) {
	t.Helper()
	if err := errors.Join(m.Check(), m.Close()); err != nil {
		t.Error(err)
	}
}

// fill maps each key below count to itself.
func fill(m face[int, int], count int) {
	for k := range count {
		m.set(k, k)
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func result[T any](v T, err error) T {
	must(err)
	return v
}

// panicOf returns what f panics with, as an error.
func panicOf(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	f()
	return nil
}

func keysOf[K, V any](seq iter.Seq2[K, V]) (keys []K) {
	for k := range seq {
		keys = append(keys, k)
	}
	return keys
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	if got != want {
		t.Helper()
		t.Errorf("%s = %.200v, want %.200v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func expectAll[T comparable](t *testing.T, what string, got []T, want ...T) {
	if !slices.Equal(got, want) {
		t.Helper()
		t.Errorf("%s = %.200v, want %.200v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// expectError wants an error that wraps target, unless that is nil, and has the words.
func expectError(t *testing.T, what string, err, target error, words ...string) {
	lacks := func(word string) bool { return !strings.Contains(err.Error(), word) }
	if err == nil || target != nil && !errors.Is(err, target) || slices.ContainsFunc(words, lacks) {
		t.Helper()
		t.Errorf("%s: the error is %v, want %v with %q", what, err, target, words)
	}
}

// patience is far longer than any test takes, unless it hangs.
const patience = 3 * time.Minute

// together runs count goroutines, and waits for them.
func together(t *testing.T, count int, f func(worker int)) {
	t.Helper()
	var all sync.WaitGroup
	for worker := range count {
		all.Go(func() { f(worker) })
	}
	done := make(chan struct{})
	go func() {
		all.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatal("the goroutines hang")
	}
}

// scaled returns n, or a tenth of it in a short run.
func scaled(n int) int {
	if testing.Short() {
		return max(n/10, 1)
	}
	return n
}
