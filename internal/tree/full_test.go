package tree

import (
	"errors"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/page"
)

// A crowd is two trees in an arena that a third fills with chains.
type crowd struct {
	*testing.T
	shape   keyShape
	random  *rand.Rand
	trees   [2]*Tree
	models  [2]map[string]string
	filler  *Tree
	refused int

	displaced *Tree // by this step, whose snapshot may be of it
}

// leaveFree fills the arena but for a few slots, whose bytes link to one in use.
func (c *crowd) leaveFree(slots int) {
	spare, _ := c.filler.writeChain(make([]byte, 1+slots*(page.Size-page.HeaderSize)), true)
	for size := 16 * page.Size; size > 0; {
		if ref, err := c.filler.writeChain(make([]byte, size), false); err != nil {
			size /= 16
		} else {
			c.filler.retired.push(ref.Head, c.filler.node(ref.Head))
		}
	}
	for slot := range spare.Pieces(c.filler.table) {
		if n := c.filler.node(slot); n.Next() == 0 {
			c.filler.retired.push(slot, n)
		} else {
			c.filler.arena.Free(slot)
		}
	}
}

func (c *crowd) makeRoom() {
	for head := range c.filler.retired.drain(c.filler.table) {
		c.filler.free(head)
	}
}

func (c *crowd) succeeded(err error) bool {
	if errors.Is(err, fault.ErrFull) {
		c.refused++
	} else if err != nil {
		c.Fatal(err)
	}
	return err == nil
}

func (c *crowd) anyKey() []byte { return c.shape.key(c.random.Uint64N(c.shape.keys)) }

// putRun sets neighbouring keys, upward or downward.
func (c *crowd) putRun() {
	which, n, step := c.random.IntN(2), c.random.Uint64N(c.shape.keys), 1+c.random.Uint64N(2)*(c.shape.keys-2)
	for range c.random.Uint64N(c.shape.keys / 4) {
		n = (n + step) % c.shape.keys
		key, value := c.shape.key(n), c.shape.value(c.random)
		if _, err := c.trees[which].Apply(&Change{Key: key, Value: value}); c.succeeded(err) {
			c.models[which][string(key)] = string(value)
		}
	}
}

func (c *crowd) cutOut() {
	lo, hi := c.anyKey(), c.anyKey()
	if _, err := c.trees[0].CutOut(entry.Gap{Key: lo, Side: entry.Before}, entry.Gap{Key: hi, Side: entry.Before}); err != nil {
		c.Fatal(err)
	}
	maps.DeleteFunc(c.models[0], func(key, _ string) bool { return string(lo) <= key && key < string(hi) })
}

func (c *crowd) splitOff() {
	at := c.anyKey()
	rest, err := c.trees[0].SplitOff(entry.Gap{Key: at, Side: entry.Before})
	if !c.succeeded(err) {
		return
	}
	c.displaced = c.trees[1]
	c.trees[1], c.models[1] = rest, maps.Clone(c.models[0])
	maps.DeleteFunc(c.models[0], func(key, _ string) bool { return key >= string(at) })
	maps.DeleteFunc(c.models[1], func(key, _ string) bool { return key < string(at) })
}

func (c *crowd) absorb() {
	if c.succeeded(c.trees[0].Absorb(c.trees[1])) {
		maps.Copy(c.models[0], c.models[1])
		clear(c.models[1])
	}
}

// step makes one change with few slots to spare, and at times under a snapshot.
func (c *crowd) step(change func(), spare int) {
	if c.random.IntN(4) == 0 {
		which := c.random.IntN(2)
		frozen, lease, _ := c.trees[which].Lease()
		defer lease.Return(frozen)
		defer expectEntries(c.T, frozen, maps.Clone(c.models[which]))
	}
	c.leaveFree(spare)
	change()
	c.makeRoom()
}

func (c *crowd) check() {
	if c.displaced != nil {
		c.displaced.Close()
		c.displaced = nil
	}
	for i, tree := range c.trees {
		if expectEntries(c.T, tree, c.models[i]); tree.LeakedSlots() != 0 {
			c.Fatalf("%d slots leaked", tree.LeakedSlots())
		}
	}
}

func TestFullArenaRefusesWholeChanges(t *testing.T) {
	for _, s := range keyShapes {
		t.Run(s.name, func(t *testing.T) {
			s.keys /= 4
			a := arena.New(arena.Limit(2 << 20))
			c := crowd{T: t, shape: s, random: rand.New(rand.NewPCG(4, s.keys))}
			c.filler, _ = New(Config{Arena: a, Layout: slotted})
			for i := range c.trees {
				c.trees[i], _ = New(Config{Arena: a, Layout: s.layout})
				c.models[i] = map[string]string{}
			}
			for round := range 12 {
				c.putRun()
				c.putRun()
				c.absorb()
				for _, change := range []func(){c.splitOff, c.absorb, c.putRun, c.absorb, c.cutOut} {
					c.step(change, round%4)
					c.check()
				}
			}
			c.trees[0].Close()
			c.trees[1].Close()
			if used := a.Stats().UsedBytes; used != 0 || c.refused == 0 {
				t.Errorf("%d bytes are left, after %d refusals", used, c.refused)
			}
		})
	}
}
