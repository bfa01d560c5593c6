package tree

import (
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

// A Spot is where a key was read, so that writing it takes no second descent.
type Spot struct {
	Place
	writes uint64 // the tree's, when it was read
}

// GetForWrite is Get, but returns ErrClosed instead of panicking, and fills in a spot.
func (t *Tree) GetForWrite(key, dst []byte, s *Spot) (value []byte, found bool, err error) {
	s.Leaf, s.Version, s.Index, s.Found = t.find(key, t.path())
	s.writes = atomic.LoadUint64(&t.writes)
	if value, found, ok := t.valueAt(key, s.Place, dst); ok {
		return value, found, nil
	}
	s.Leaf, s.Version = &blank, page.Stale
	return t.getOrErr(key, dst)
}

func (t *Tree) getOrErr(key, dst []byte) (value []byte, found bool, err error) {
	defer RecoverClosed(&err)
	value, found = t.Get(key, dst)
	return value, found, nil
}

// stillAt reports whether a spot may be tried. With one writer no latch will tell
// that it is stale, and a write that did nothing may have left its path in the trail.
func (t *Tree) stillAt(s *Spot) bool {
	return s.writes == atomic.LoadUint64(&t.writes) && (t.trail == nil || t.trail.steps[0].node == s.Leaf)
}

// ApplyAt is Apply for a change whose condition was read at a spot.
func (t *Tree) ApplyAt(s *Spot, c *Change) (applied bool, err error) {
	switch {
	case !t.stillAt(s):
	case c.Remove:
		_, applied = t.removeAt(s.Place)
		applied = applied && s.Found
	case !t.layout.Inlines(len(c.Key), len(c.Value)):
	case t.layout.Kind == page.Fixed:
		applied = t.putWordAt(s.Place, page.Even, entry.Word(c.Key), c.Value)
	default:
		applied = t.putBytesAt(s.Place, page.Even, c.Key, c.Value)
	}
	if applied {
		return true, nil
	}
	result, err := t.ApplyInFull(c)
	return result.Applied, err
}
