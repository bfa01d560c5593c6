// Package view is the generic logic of every face, written once: encode, call an
// engine, decode; spans, loops and cursors. The faces are defined types over the
// ones here.
//
// An engine is a tree or a packed file, never an interface, which would make
// every key escape to the heap.
package view

import (
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A Map is a live map, a snapshot or a packed file. The zero Map reads as empty.
type Map[K, V any] struct {
	tree    atomic.Pointer[tree.Tree]
	direct  bool // integer keys and plain values in a tree's fixed layout: nothing to encode
	lends   bool // keys and values are their own encodings, in a tree's slotted layout
	numbers bool // integer keys and plain values that are numbers, in a packed file
	leased  bool // it is a snapshot, and shares its map's owner
	codecs  *Codecs[K, V]
	pack    *packfile.File
	owner   *owner
	lease   *tree.Lease // until it is closed
}

// An owner stands for a map's hold on its engine. Whatever can still read the
// map keeps it reachable, and when nothing does, its cleanup closes the engine.
type owner struct {
	close   func() error
	cleanup runtime.Cleanup
	parent  *owner // of the store's snapshot that the map is part of
	file    *file  // nil in memory
}

func closeTree(t *tree.Tree) { _ = t.Close() } // which cannot fail

// ownerOf returns the owner of a tree in memory.
func ownerOf(t *tree.Tree) *owner {
	o := &owner{close: t.Close}
	o.cleanup = runtime.AddCleanup(o, closeTree, t)
	return o
}

// New returns an empty map in memory, or panics.
func New[K, V any, Option ~func(*Settings)](caller string, shared bool, options []Option) *Map[K, V] {
	settings, err := Configure(caller, MemoryMap, options)
	Must(err)
	m := new(Map[K, V])
	m.init(&settings, shared)
	return m
}

func (m *Map[K, V]) init(s *Settings, shared bool) {
	codecs, err := NewCodecs[K, V](s)
	Must(err)
	config := tree.Config{Arena: s.Arena, Layout: codecs.Layout(), Limit: s.Limit, Shared: shared}
	if config.Arena == nil {
		config.Arena = arena.Shared()
	}
	t, err := tree.New(config)
	Must(err)
	m.attach(t, codecs, ownerOf(t))
}

func (m *Map[K, V]) attach(t *tree.Tree, c *Codecs[K, V], o *owner) *Map[K, V] {
	m.direct = c.Keys.isInteger() && c.Values.liesInPlace() && t.Layout().Kind == page.Fixed
	m.lends = c.Keys.lends() && c.Values.lends() && t.Layout().Kind == page.Slotted
	m.codecs, m.owner = c, o
	m.tree.Store(t)
	return m
}

// flip is that of a direct map's keys, or of one with numbers.
func (m *Map[K, V]) flip() int64 { return m.codecs.Keys.flip }

// Unsync gives a zero Map a tree with one writer and the default codecs.
func (m *Map[K, V]) Unsync() *Map[K, V] {
	if m.tree.Load() == nil {
		m.init(&Settings{}, false)
	}
	return m
}

// engine returns the tree to read, if the map is not packed.
func (m *Map[K, V]) engine() *tree.Tree {
	if t := m.tree.Load(); t != nil {
		return t
	}
	return tree.Empty
}

var errZero = errors.New("bbtree: the zero Map cannot be written; make one with New or Open")

// live returns the tree of a map that has been made and not closed.
func (m *Map[K, V]) live() (*tree.Tree, error) {
	t := m.tree.Load()
	if t == nil {
		return nil, errZero
	}
	return t, t.Err()
}

// writable is live for a write that may find nothing to do, and so never reach
// the log. A file that is read-only, or has failed, refuses it all the same.
func (m *Map[K, V]) writable() (*tree.Tree, error) {
	t, err := m.live()
	if err == nil && t.Log() != nil {
		err = t.Log().Err()
	}
	return t, err
}

// coders returns the map's codecs, without writing to a zero Map.
func (m *Map[K, V]) coders() *Codecs[K, V] {
	if m.codecs != nil {
		return m.codecs
	}
	return defaultCodecs[K, V]()
}

func defaultCodecs[K, V any]() *Codecs[K, V] {
	codecs, err := NewCodecs[K, V](&Settings{})
	Must(err)
	return codecs
}

// mustBeOpen panics with ErrClosed if the map is closed.
func (m *Map[K, V]) mustBeOpen() {
	if m.pack != nil {
		m.pack.Len()
	}
	m.engine().MustBeOpen()
	runtime.KeepAlive(m)
}

// Snapshot returns a read-only map of m's present entries.
func (m *Map[K, V]) Snapshot(face Face) *Map[K, V] {
	t := m.tree.Load()
	if t == nil && face == Panics {
		t = m.Unsync().tree.Load()
	} else if t == nil {
		panic(errZero)
	}
	frozen, lease, err := t.Lease()
	Must(err)
	s := &Map[K, V]{direct: m.direct, lends: m.lends, leased: true, codecs: m.codecs, owner: m.owner, lease: lease}
	tree.StoreRelease(&s.tree, frozen)
	return s
}

// Close lets go of the engine. Later calls do nothing, except that for a file they
// wait for the first and return what it did.
func (m *Map[K, V]) Close() error {
	if m.pack != nil {
		return m.pack.Close()
	}
	t := m.tree.Swap(tree.Closed)
	again := t == tree.Closed
	if m.leased && !again {
		m.lease.Return(t)
		m.lease = nil
	}
	if m.leased || m.owner == nil || again && m.owner.file == nil {
		return nil
	}
	m.owner.cleanup.Stop()
	return m.owner.close()
}
