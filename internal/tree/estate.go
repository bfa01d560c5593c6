package tree

import (
	"math/bits"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
)

// An estate is the retired slots that a snapshot has inherited from newer ones.
// It is a radix heap: a slot's lot is the highest bit in which its birth differs
// from the snapshot's generation. The next heir then takes the high lots whole,
// and a slot that is looked at is freed or moves to a lower one. With one list,
// closing many snapshots from the newest back would take quadratic time.
type estate [64 + 1]lot

// A lot is a list that knows its end, and so can be moved in constant time.
type lot struct {
	slots slotList
	last  *page.Node
}

func (l *lot) push(slot arena.Slot, n *page.Node) {
	if l.slots == 0 {
		l.last = n
	}
	l.slots.push(slot, n)
}

// moveTo puts the lot, which is not empty, in front of a list.
func (l *lot) moveTo(list *slotList) { l.last.Link, *list = uint32(*list), l.slots }

// lotOf returns the number of a snapshot's lot for an earlier generation.
func (t *Tree) lotOf(generation uint64) int { return bits.Len64(t.Generation() ^ generation) }

func (t *Tree) lot(number int) *lot {
	if t.inherited == nil {
		t.inherited = new(estate)
	}
	return &t.inherited[number]
}

// bequeath passes a closing snapshot's slots to the next older, and returns those
// that it does not see.
func (t *Tree) bequeath() (unseen slotList) {
	heir, lots := t.older, t.inherited
	if heir == nil {
		unseen = t.retired
	} else {
		heir.inherit(t.retired, &unseen)
	}
	for number := 0; lots != nil && number < len(lots); number++ {
		switch l := &lots[number]; {
		case l.slots == 0:
		case heir == nil:
			l.moveTo(&unseen)
		case number <= t.lotOf(heir.Generation()):
			heir.inherit(l.slots, &unseen)
		case heir.lot(number).slots == 0:
			*heir.lot(number) = *l
		default:
			l.moveTo(&heir.lot(number).slots)
		}
	}
	t.retired, t.inherited = 0, nil
	return unseen
}

// inherit takes the slots that a snapshot sees, and lists the others as unseen.
func (t *Tree) inherit(slots slotList, unseen *slotList) {
	for slot, n := range slots.drain(t.table) {
		if t.isFrozen(n) {
			t.lot(t.lotOf(n.Birth)).push(slot, n)
		} else {
			unseen.push(slot, n)
		}
	}
}
