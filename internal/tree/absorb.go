package tree

import (
	"bytes"
	"cmp"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// Absorb moves every entry of other into t, where it replaces any with its key.
// They are two trees of one layout, with one writer. If it meets a limit, neither
// has changed; whatever the error, other has not.
func (t *Tree) Absorb(other *Tree) error {
	if err := cmp.Or(t.Err(), other.Err()); err != nil || other.length == 0 {
		return err
	}
	t.spilled = t.spilled || other.spilled
	var err error
	switch side, apart := t.sideOf(other); {
	case !apart && other.length < t.length/fewOverlapping:
		err = t.insertAll(other)
	case !apart:
		err = t.rebuildWith(other)
	case other.arena == t.arena && other.ownsAlone():
		return t.join(other, side)
	default:
		err = t.joinCopy(other, side)
	}
	if err != nil {
		return err
	}
	return other.Clear()
}

// fewOverlapping is the ratio of sizes past which inserting the smaller tree's
// entries is faster than building a tree of all.
const fewOverlapping = 4

// sideOf returns the end of t beyond which all of other's keys lie, if any.
func (t *Tree) sideOf(other *Tree) (side entry.Side, apart bool) {
	switch {
	case t.length == 0 || t.endsBelow(other):
		return entry.End, true
	case other.endsBelow(t):
		return entry.Start, true
	}
	return side, false
}

// endsBelow reports whether t's last key is below other's first. Both have one.
func (t *Tree) endsBelow(other *Tree) bool {
	var ours, theirs [page.MaxInlineKey + 8]byte
	last, _, count := t.seek(entry.Gap{Side: entry.End}, nil)
	first, _, _ := other.seek(entry.Gap{Side: entry.Start}, nil)
	return bytes.Compare(last.Key(t.table, count-1, ours[:0]), first.Key(other.table, 0, theirs[:0])) < 0
}

// insertAll sets each of other's entries. Under a limit it works on a fork, so as
// to set all or none.
func (t *Tree) insertAll(other *Tree) error {
	if t.limit == 0 && t.arena.Stats().LimitBytes == 0 {
		return other.Each(t.put)
	}
	t.countSlots()
	f, err := t.Fork()
	if err != nil {
		return err
	}
	if err := other.Each(f.put); err != nil {
		f.Discard()
		return err
	}
	f.Publish()
	return nil
}

func (t *Tree) put(key, value []byte) error {
	if t.layout.Kind == page.Fixed && t.PutWord(entry.Word(key), value) {
		return nil
	}
	_, err := t.Apply(&Change{Key: key, Value: value})
	return err
}

// rebuildWith replaces t's nodes with new ones, which have other's entries too.
func (t *Tree) rebuildWith(other *Tree) error {
	t.countSlots()
	loader := copier{Loader: t.NewLoader()}
	root, entries, err := loader.union(t, other)
	if err == nil && entries > maxCounted {
		err = errTooMany
	}
	if err != nil {
		loader.Discard()
		return err
	}
	old := t.length
	t.sweep([]arena.Slot{t.swapRoot(root, entries)}, old)
	return nil
}

// union builds a tree of the entries of two. Of two with one key, it takes the second's.
func (c *copier) union(first, second *Tree) (root arena.Slot, entries int64, err error) {
	m := NewMerger()
	defer m.Release()
	m.Start(first, second, Union, entry.Gap{Side: entry.Start})
	c.levels = append(c.levels, new(page.Filler))
	d := &c.levels[0].Draft
	for d.Reset(c.layout, 0); err == nil && m.pick(wholeLeaf); {
		c.entries += int64(m.braid.Picked)
		if err = d.LoadPicks(&m.braid, c.chainFrom); err == nil {
			err = c.writeFullLeaves(d)
		}
	}
	if err != nil {
		return 0, 0, err
	}
	return c.Finish()
}

// writeFullLeaves writes and drops a draft's first entries, until the rest fit one leaf.
func (c *copier) writeFullLeaves(d *page.Draft) (err error) {
	for count := d.FirstCut(); count > 0 && err == nil; count = d.FirstCut() {
		if err := c.write(0, count); err != nil {
			return err
		}
		c.low.Key = append(c.low.Key[:0], d.Separator(c.t.table, count)...)
		c.low.KeyRef, err = c.chainIf(page.KeySpills(len(c.low.Key)), c.low.Key)
		d.Shift(count)
	}
	return err
}
