package tree

import (
	"bytes"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// A Builder writes a tree of full nodes from entries in ascending order, each
// node after all that it links. It keeps one draft per level, and never reads a
// slot back, so its sink may be a stream.
type Builder struct {
	sink    page.Sink
	layout  page.Layout
	levels  []*page.Filler
	low     page.Entry // the separator below the leaf being filled
	lastKey []byte
	entries int64
}

// NewBuilder returns a builder of a tree with that layout.
func NewBuilder(layout page.Layout, sink page.Sink) *Builder {
	return &Builder{sink: sink, layout: layout}
}

// Add adds an entry whose key is above all before it.
func (b *Builder) Add(key, value []byte) (err error) {
	if err := b.admit(key, value); err != nil {
		return err
	}
	e := page.Entry{Key: key, Value: value}
	if e.KeyRef, err = b.chainIf(page.KeySpills(len(key)), key); err != nil {
		return err
	}
	if e.ValueRef, err = b.chainIf(page.ValueSpills(len(key), len(value)), value); err != nil {
		return err
	}
	wrote, err := b.push(0, &e)
	if wrote && err == nil {
		separator := key
		if b.layout.Kind == page.Slotted {
			separator = key[:page.SharedLen(b.lastKey, key)+1]
		}
		b.low.Key = append(b.low.Key[:0], separator...)
		b.low.KeyRef, err = b.chainIf(page.KeySpills(len(separator)), separator)
	}
	b.lastKey = append(b.lastKey[:0], key...)
	b.entries++
	return err
}

func (b *Builder) admit(key, value []byte) error {
	if b.entries > 0 && bytes.Compare(b.lastKey, key) >= 0 {
		return fmt.Errorf("%w: key %d is not above the one before", fault.ErrOrder, b.entries)
	}
	return b.layout.Admit(len(key), len(value))
}

func (b *Builder) chainIf(spills bool, data []byte) (page.Ref, error) {
	if !spills {
		return page.Ref{}, nil
	}
	return page.WriteChain(b.sink, data)
}

// push adds e to a level, first writing the level's node if e does not fit it.
func (b *Builder) push(level int, e *page.Entry) (wrote bool, err error) {
	if level == len(b.levels) {
		b.levels = append(b.levels, new(page.Filler))
		b.levels[level].Reset(b.layout, level)
	}
	d := b.levels[level]
	count := d.Len()
	if d.Push(e) {
		return false, nil
	}
	err = b.write(level, count)
	d.Reset(b.layout, level)
	d.Push(e)
	return true, err
}

// write makes a node of a level's first count entries, and links it above.
func (b *Builder) write(level, count int) error {
	slot, n, err := b.sink.Take()
	if err != nil {
		return err
	}
	d, low := b.levels[level], b.low
	d.Write(n, 0, count)
	if err := b.sink.Done(slot, n); err != nil {
		return err
	}
	if level > 0 {
		low = d.Entry(0)
	}
	edge := page.Edge{Child: slot, Entries: d.Entries(0, count)}.Bytes()
	_, err = b.push(level+1, &page.Entry{Key: low.Key, KeyRef: low.KeyRef, Value: edge[:]})
	return err
}

// Finish writes the nodes that are left. The root is 0 if there are no entries.
func (b *Builder) Finish() (root arena.Slot, entries int64, err error) {
	for level := 0; level < len(b.levels); level++ {
		d := b.levels[level]
		if level > 0 && level == len(b.levels)-1 && d.Len() == 1 {
			return d.Edge(0).Child, b.entries, nil
		}
		if err := b.write(level, d.Len()); err != nil {
			return 0, 0, err
		}
	}
	return 0, 0, nil
}

// A Loader builds entries for ReplacePaused in a tree's arena.
type Loader struct {
	Builder
	PastLimit bool // for entries that the tree's store has already

	t     *Tree
	taken slotList
}

// NewLoader returns a loader whose slots count against t's limit.
func (t *Tree) NewLoader() *Loader {
	l := &Loader{t: t}
	l.Builder = Builder{sink: (*loaderSink)(l), layout: t.layout}
	return l
}

// Discard frees every slot that the loader has taken.
func (l *Loader) Discard() {
	for slot, n := range l.taken.drain(l.t.table) {
		n.Kind = l.t.layout.Kind // a chain's other slots are on the list themselves
		l.t.free(slot)
	}
	l.t.arena.Trim()
}

type loaderSink Loader

func (s *loaderSink) Take() (arena.Slot, *page.Node, error) {
	slot, n, err := s.t.take(s.PastLimit)
	if err == nil {
		s.taken.push(slot, n)
	}
	return slot, n, err
}

func (s *loaderSink) Done(arena.Slot, *page.Node) error { return nil }
