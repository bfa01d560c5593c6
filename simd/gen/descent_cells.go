package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

// These kernels do a whole write in one call, on a slotted tree with one writer. Where
// it does not fit its leaf they return its place, as findBytes does.

// A cellWrite is a write that has searched its leaf.
type cellWrite struct {
	*keySearch
	found      reg.GPVirtual
	edges, top Mem // of the way there
}

func (v variant) startCellWrite() cellWrite {
	w := &walk{variant: v, name: "write", traced: true}
	c := cellWrite{keySearch: &keySearch{walk: w, name: "leaf", cold: new([]func())}, edges: AllocLocal(8), top: AllocLocal(8)}
	none := zero()
	Store(none, Return("leaf"))
	Store(none.As8(), Return("done"))
	return c
}

// descend notes each edge in the trail, which starts with the path.
func (c cellWrite) descend() {
	c.start(false)
	MOVQ(c.level, c.top)
	MOVQ(addressOf(field(param("p"), "trail_edges")), c.edges)
	c.throughBranches(c.cold, func(edge Mem) { MOVQ(addressOf(edge), edgeIn(param("p"), "trail_edges", c.level)) })
}

func (c *cellWrite) search() {
	c.found = c.leaf(c.label("outside"))
	c.later("outside", func() {
		XORL(c.found.As32(), c.found.As32())
		JMP(c.label("placed"))
	})
	CMPQ(copyOf(at(c.node, int(page.BirthAt))), field(param("t"), "Tree_frozen"))
	JLS(c.label("placed"))
}

// flaggedEnd returns where the entry's cell ends, with the flag of a spilled value.
func (c cellWrite) flaggedEnd() reg.GPVirtual {
	end := addressOf(indexed(c.node, c.count, 8, page.HeaderSize))
	MOVWQZX(indexed(end, c.index, 2, 2), end)
	return end
}

// publish comes before the edit, which then has every register. Nobody else is looking.
func (c cellWrite) publish(name string, added int8) {
	Store(constant(1).As8(), Return("done"))
	Store(c.found.As8(), Return("found"))
	c.walk.publish(name, added, func(reg.GPVirtual) (edges Mem, top reg.GPVirtual) { return at(copyOf(c.edges), 0), copyOf(c.top) })
}

// finishUndone returns the place, or with a hint, whose leaf may be the wrong one, nothing.
func (c cellWrite) finishUndone(hinted bool) {
	mark(c.label("placed"))
	if hinted {
		CMPQ(field(param("t"), "Tree_last"), U8(0))
		JNE(c.walk.label("give_up"))
	}
	c.finishBytes(c.found)
}

func (v variant) putCell() {
	c := v.startCellWrite()
	CMPQ(field(param("t"), "Tree_last"), U8(0))
	JNE(c.label("hinted"))
	c.descend()
	c.search()
	CMPQ(field(param("t"), "Tree_last"), U8(0))
	JNE(c.label("follow"))
	mark(c.label("admitted"))
	c.later("hinted", c.toHintedLeaf)
	c.later("follow", c.followHint)
	size := GP64()
	Load(Param("value").Len(), size)
	ADDQ(c.tailLen, size)
	TESTL(c.found.As32(), c.found.As32())
	JNZ(c.label("replace"))

	end := offsetAt(c.node, c.count, c.count)
	CMPQ(addressOf(indexed(end, size, 1, page.EntryOverhead)), U32(page.Size))
	JHI(c.label("placed"))
	CMPL(c.count.As32(), U8(page.Lanes))
	JAE(c.label("placed"))
	CMPQ(constant(math.MaxUint32), field(param("t"), "Tree_length"))
	JLE(c.label("placed"))
	c.publish("insert", +1)
	e := newCell{summary: AllocLocal(8), tail: AllocLocal(16), value: paramAt("value")}
	MOVQ(c.tail, e.tail)
	MOVQ(c.tailLen, e.tail.Offset(8))
	ADDQ(c.ownExcess(), c.threshold)
	MOVQ(c.threshold, e.summary)
	v.fillCell(v.label("insert"), openCell(v.label("insert"), c.node, c.index, e), e)

	// The flag of a spilled value makes the sizes differ.
	mark(c.label("replace"))
	start := offsetAt(c.node, c.count, c.index)
	CMPQ(difference(c.flaggedEnd(), start), size)
	JNE(c.label("placed"))
	c.publish("replace", 0)
	ADDQ(c.tailLen, start)
	v.fillValue(v.label("replace"), addressOf(indexed(c.node, start, 1, 0)), e.value)
	c.finishUndone(true)
}

// toHintedLeaf takes the leaf and the edges from one of the trail's spines.
func (c cellWrite) toHintedLeaf() {
	CMPB(hintOrder(), U8(page.Front))
	JEQ(c.label("front"))
	for _, side := range []string{"back", "front"} {
		mark(c.label(side))
		trail, spine := c.spine(side, c.node, c.walk.label("give_up"))
		MOVQ(copyOf(field(trail, spine+"top")), c.top)
		MOVQ(addressOf(field(trail, spine+"edges")), c.edges)
		JMP(c.walk.label("level0"))
	}
}

// followHint admits the keys that Tree.follow would, without changing the hint.
func (c cellWrite) followHint() {
	order, admitted, refused := hintOrder(), c.label("admitted"), c.label("placed")
	CMPB(order, U8(page.Front))
	JEQ(c.label("descending"))
	TESTQ(c.index, c.index)
	JZ(refused)
	CMPB(order, U8(page.Late))
	JEQ(admitted)
	CMPQ(c.index, c.count)
	JEQ(admitted)
	JMP(refused)
	mark(c.label("descending"))
	CMPQ(c.index, c.count)
	JEQ(refused)
	JMP(admitted)
}

func (v variant) deleteCell() {
	c := v.startCellWrite()
	c.descend()
	c.search()
	TESTL(c.found.As32(), c.found.As32())
	JZ(c.label("placed"))
	// What is left must not be sparse. The flag of a spilled value makes it seem so.
	left := difference(offsetAt(c.node, c.count, c.count), c.flaggedEnd())
	ADDQ(offsetAt(c.node, c.count, c.index), left)
	CMPQ(left, U32(page.SparseBelow+page.EntryOverhead))
	JLT(c.label("placed"))
	CMPL(c.count.As32(), U8(1))
	JEQ(c.label("placed"))
	c.publish("remove", -1)
	removeCells(v.label("remove"), c.node, c.index, addressOf(at(c.index, 1)))
	c.finishUndone(false)
}
