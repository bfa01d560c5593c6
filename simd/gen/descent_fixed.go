package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/offheap-go/bbtree/page"
)

func (v variant) findWord() {
	w := v.start()
	word := param("word")
	target := v.broadcast(word)
	TESTL(w.level.As32(), w.level.As32())
	JZ(v.label("leaf"))

	mark(v.label("branch"))
	upTo, slot := v.rankNode(w.node, byteAt(w.node, page.CountAt), target, true), GP64()
	MOVL(indexed(w.node, upTo, page.EdgeSize, page.FixedEdgesAt-page.EdgeSize), slot.As32())
	DECL(upTo.As32())
	w.follow(slot, upTo)
	TESTL(w.level.As32(), w.level.As32())
	JNZ(v.label("branch"))

	mark(v.label("leaf"))
	count, index := byteAt(w.node, page.CountAt), GP64()
	CMPL(count.As32(), U8(page.Lanes))
	JA(v.label("wide_leaf"))
	MOVQ(v.rankNode(w.node, count, target, false), index)
	mark(v.label("ranked"))
	found, within := GP64(), GP64()
	CMPQ(indexed(w.node, index, 8, page.HeaderSize), word)
	SETEQ(found.As8())
	CMPQ(index, count)
	SETCS(within.As8())
	ANDB(within.As8(), found.As8())
	w.finish(index, found)

	// One compare picks the lanes that hold the word.
	mark(v.label("wide_leaf"))
	skip, base, rest := zero(), GP64(), copyOf(count)
	wideSkip := constant(page.WideSkip)
	CMPQ(at(w.node, page.HeaderSize+8*(page.WideSkip-1)), word)
	CMOVQLT(wideSkip, skip)
	LEAQ(indexed(w.node, skip, 8, 0), base)
	SUBQ(skip, rest)
	lanes := constant(page.Lanes)
	CMPQ(rest, lanes)
	CMOVQHI(lanes, rest)
	LEAQ(indexed(v.rankNode(base, rest, target, false), skip, 1, 0), index)
	JMP(v.label("ranked"))
}
