package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

func (w *walk) findBytes() {
	w.traced = true
	w.start(false)
	// upTo counts the node's entries that are not above the key. The key's tail
	// is what follows the prefix and the summary's bytes; its length may be negative.
	upTo, count, threshold, tail, tailLen := GP64(), GP64(), GP64(), GP64(), GP64()

	mark(w.label("node"))
	MOVBQZX(at(w.node, int(page.CountAt)), count)
	ANDL(U8(63), count.As32())
	Load(Param("key").Base(), tail)
	Load(Param("key").Len(), tailLen)
	prefixLen, prefix, limit := byteAt(w.node, page.PrefixAt), GP64(), copyOf(tailLen)
	LEAQ(indexed(count, count, 4, 0), prefix) // past count summaries and count+1 offsets
	LEAQ(indexed(w.node, prefix, 2, page.HeaderSize+2), prefix)
	minInto(limit, prefixLen)
	differ := w.firstDifference("prefix", tail, prefix, limit, 64)
	CMPQ(differ, prefixLen)
	JB(w.label("outside_prefix"))

	// The threshold is one above the key's summary if that is all of the key, and
	// otherwise the least summary that ties with it.
	ADDQ(prefixLen, tail)
	SUBQ(prefixLen, tailLen)
	taken, takenBits := constant(page.SummaryBytes), GP64()
	minInto(taken, tailLen)
	IMUL3Q(U8(8), taken, takenBits)
	BZHIQ(takenBits, at(tail, 0), threshold)
	BSWAPQ(threshold)
	LEAQ(indexed(threshold, taken, 1, 1), threshold)
	XORQ(constant(math.MinInt64), threshold)
	MOVQ(w.rankNode(w.node, count, w.broadcast(threshold), false), upTo)
	ADDQ(U8(page.SummaryBytes), tail)
	SUBQ(U8(page.SummaryBytes), tailLen)

	// Ties are passed one by one: the comparisons overlap, which those of a
	// binary search would not.
	mark(w.label("tie"))
	summary, left, hasTail := copyOf(indexed(w.node, upTo, 8, page.HeaderSize)), GP64(), GP64()
	XORQ(threshold, summary)
	SHRQ(U8(8), summary)
	LEAQ(at(count, -1), left)
	SUBQ(upTo, left)
	LEAQ(at(tailLen, -1), hasTail)
	ORQ(hasTail, left)
	SARQ(U8(63), left)
	ORQ(left, summary)
	JNZ(w.label("searched"))
	w.compareTail(w.node, count, upTo, tail, tailLen)
	JG(w.label("searched"))
	LEAQ(at(upTo, 1), upTo)
	JL(w.label("tie"))
	found := constant(1)
	TESTL(w.level.As32(), w.level.As32())
	JZ(w.label("leaf"))

	mark(w.label("searched"))
	TESTL(w.level.As32(), w.level.As32())
	JZ(w.label("short_match"))
	CMPQ(upTo, U8(1))
	ADCQ(I8(-1), upTo) // the first edge takes keys below the prefix too
	edge, slot := cellOffset(w.node, count, upTo, 1, -page.EdgeSize), GP64()
	MOVL(indexed(w.node, edge, 1, 0), slot.As32())
	w.follow(slot, upTo, 0)
	// A search loads the first half itself. Nodes above level 2 are cached.
	CMPL(w.level.As32(), U8(2))
	JHI(w.label("node"))
	prefetchBytes(w.node, page.Size/2, page.Size)
	JMP(w.label("node"))

	// A key with no tail is found if the entry just below has its summary.
	mark(w.label("short_match"))
	DECQ(threshold)
	CMPQ(indexed(w.node, upTo, 8, page.HeaderSize-8), threshold)
	SETEQ(found.As8())
	for _, also := range []struct {
		x   reg.GPVirtual
		set func(Op)
	}{{tailLen, SETLE}, {upTo, SETGT}} {
		holds := GP64()
		TESTQ(also.x, also.x)
		also.set(holds.As8())
		ANDB(holds.As8(), found.As8())
	}
	MOVBQZX(found.As8(), found)

	mark(w.label("leaf"))
	SUBQ(found, upTo)
	w.finish(upTo, found)

	mark(w.label("outside_prefix"))
	XORL(upTo.As32(), upTo.As32())
	XORL(threshold.As32(), threshold.As32())
	MOVQ(U32(1), tailLen)
	CMPQ(differ, limit)
	JEQ(w.label("searched"))
	keyByte := GP64()
	MOVBQZX(indexed(tail, differ, 1, 0), keyByte)
	CMPB(keyByte.As8(), indexed(prefix, differ, 1, 0))
	CMOVQHI(count, upTo)
	JMP(w.label("searched"))

	mark(w.label("spilled"))
	Store(zero(), Return("version"))
	leave()
}

// cellOffset returns a node's offset i+ahead, plus shift, kept within the slot.
func cellOffset(node, count, i reg.GPVirtual, ahead int, shift int8) reg.GPVirtual {
	offset := GP64()
	LEAQ(indexed(node, count, 8, page.HeaderSize), offset)
	MOVWQZX(indexed(offset, i, 2, 2*ahead), offset)
	if shift != 0 {
		ADDL(I8(shift), offset.As32())
	}
	ANDL(U32(page.Size-1), offset.As32())
	return offset
}

// compareTail sets the flags as for the tail of entry i less the key's tail.
func (w *walk) compareTail(node, count, i, tail, tailLen reg.GPVirtual) {
	length := indexed(node, i, 8, page.HeaderSize)
	limit := GP64()
	MOVBQZX(length, limit)
	CMPB(limit.As8(), U8(page.SpilledKey))
	JEQ(w.label("spilled"))
	SUBB(U8(page.SummaryBytes), limit.As8()) // a torn length stays a byte
	minInto(limit, tailLen)
	cell := cellOffset(node, count, i, 0, 0)
	ADDQ(node, cell)
	differ, order := w.firstDifference("tail", tail, cell, limit, 32), GP64()
	MOVBQZX(indexed(cell, differ, 1, 0), order)
	MOVBQZX(indexed(tail, differ, 1, 0), cell)
	SUBQ(cell, order)
	MOVBQZX(length, cell)
	SUBQ(U8(page.SummaryBytes), cell)
	SUBQ(tailLen, cell)
	CMPQ(differ, limit)
	CMOVQEQ(cell, order)
	TESTQ(order, order)
}

// firstDifference returns the index of the first byte at which a and b differ,
// or limit. It reads width bytes at a time, so up to that many past limit.
func (w *walk) firstDifference(name string, a, b, limit reg.GPVirtual, width int) reg.GPVirtual {
	offset, differ := zero(), GP64()
	mark(w.label(name))
	if w.wide() && width == 64 {
		const notEqual = 4
		z, mask := ZMM(), K()
		VMOVDQU8(indexed(a, offset, 1, 0), z)
		VPCMPB(U8(notEqual), indexed(b, offset, 1, 0), z, mask)
		KMOVQ(mask, differ)
	} else {
		equal := func(from int, bits reg.GPVirtual) {
			y := YMM()
			VMOVDQU(indexed(a, offset, 1, from), y)
			VPCMPEQB(indexed(b, offset, 1, from), y, y)
			VPMOVMSKB(y, bits.As32())
		}
		equal(0, differ)
		if width == 64 {
			high := GP64()
			equal(32, high)
			SHLQ(U8(32), high)
			ORQ(high, differ)
		}
		NOTQ(differ)
	}
	TZCNTQ(differ, differ)
	ADDQ(differ, offset)
	// One branch, rarely taken: all were equal, and the limit is further on.
	SUBQ(U8(width), differ)
	ORQ(offset, differ)
	CMPQ(differ, limit)
	JB(w.label(name))
	minInto(offset, limit)
	return offset
}

func minInto(dst, other reg.GPVirtual) {
	CMPQ(other, dst)
	CMOVQCS(other, dst)
}
