package view

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// Combine yields the keys of two sets that are selected, in the first's order.
// Like a span's loop, it is small enough to be inlined.
func Combine[K any](first, second *Set[K], selection tree.Selection) iter.Seq[K] {
	return func(yield func(K) bool) {
		var c combination[K]
		for more := c.start(first, second, selection); more; {
			keys, ours, theirs, used := c.keys, c.guards[0], c.guards[1], 0
			for used < len(keys) {
				if !yield(keys[used]) {
					c.release()
					return
				}
				if used++; !ours.Holds() || !theirs.Holds() {
					break
				}
			}
			more = c.next(used)
		}
	}
}

// A combination decodes a merge of two sets with one codec, a run at a time.
type combination[K any] struct {
	keys   []K
	guards [2]page.Guard // hold while neither set is written

	sets      [2]*Set[K]
	done      func() // with the second set
	selection tree.Selection
	merger    *tree.Merger
	asked     int                // for the merger's last batch
	decoder   *loop[K, struct{}] // of that batch
}

// firstMerge is how many keys are asked for when the loop may not go far.
const firstMerge = 32

// start reaches the first run, if there is one.
func (c *combination[K]) start(first, second *Set[K], selection tree.Selection) bool {
	c.sets[0], c.selection = first, selection
	c.sets[1], c.done = inOrderOf(first, second)
	c.merger, c.decoder = tree.NewMerger(), first.newLoop(keyPart)
	c.decoder.batch = &c.merger.Batch
	c.startAt(entry.Gap{Side: entry.Start})
	return c.fill(firstMerge)
}

func (c *combination[K]) startAt(from entry.Gap) {
	c.merger.Start(c.sets[0].engine(), c.sets[1].engine(), c.selection, from)
	for i, s := range c.sets {
		if c.guards[i] = s.engine().WhileUnwritten(); s.engine() == tree.Empty {
			c.guards[i] = page.Broken() // its first write goes to a new tree
		}
	}
}

func (c *combination[K]) fill(asked int) bool {
	if c.asked = asked; !c.merger.Fill(asked) {
		c.release()
		return false
	}
	c.decoder.at = 0
	c.keys = c.decoder.decodeRun().keys
	return true
}

// next reaches the run after that many keys of this one, if there is one.
func (c *combination[K]) next(used int) bool {
	m, l := c.merger, c.decoder
	l.at, c.keys = l.at+used, c.keys[used:]
	switch {
	case !m.Merges(c.sets[0].engine(), c.sets[1].engine()) || !c.guards[0].Holds() || !c.guards[1].Holds():
		c.startAt(entry.Gap{Key: m.Key(l.at - 1), Side: entry.After})
		return c.fill(1)
	case l.at == m.Len:
		return c.fill(min(4*c.asked, longestBatch))
	case len(c.keys) == 0:
		c.keys = l.decodeRun().keys
	}
	return true
}

func (c *combination[K]) release() {
	c.merger.Release()
	c.decoder.release()
	c.done()
}
