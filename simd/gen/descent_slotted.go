package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

// unrolled is how many levels of branches have code of their own. Ties leave the
// branch predictor no history by which to count the turns of a loop.
const unrolled = 3

func (w *walk) findBytes() {
	w.traced = true
	w.start(false)
	s := &keySearch{walk: w, name: "leaf", cold: new([]func())}
	w.throughBranches(s.cold, func(Mem) {})
	s.finishBytes(s.leaf(s.label("absent")))
}

// throughBranches goes down to the leaf, and shows visit each edge before following it.
func (w *walk) throughBranches(cold *[]func(), visit func(edge Mem)) {
	level := func(number int) LabelRef { return w.label(fmt.Sprint("level", number)) }
	for number := range unrolled + 1 {
		CMPL(w.level.As32(), U8(number))
		JEQ(level(number))
	}
	for number := unrolled + 1; number > 0; number-- {
		mark(level(number))
		w.step = fmt.Sprint(number)
		s := &keySearch{walk: w, name: "branch" + w.step, cold: cold}
		s.branch()
		edge, slot := indexed(w.node, cellOffset(w.node, s.count, s.index, -page.EdgeSize), 1, 0), GP64()
		MOVL(edge, slot.As32())
		visit(edge)
		w.follow(slot, s.index, 1)
		if number > unrolled {
			CMPL(w.level.As32(), U8(unrolled))
			JHI(level(number))
		} else { // a search loads the first half itself, and higher nodes are cached
			prefetchBytes(w.node, page.Size/2, page.Size)
		}
	}
	mark(level(0))
}

// finishBytes returns the place that a leaf's search found, and ends the kernel.
func (s *keySearch) finishBytes(found reg.GPVirtual) {
	s.finish(s.index, found)
	for _, emit := range *s.cold {
		emit()
	}
	mark(s.walk.label("give_up"))
	none := zero()
	Store(none, Return("leaf"))
	Store(none, Return("version"))
	leave()
}

// A keySearch emits the search of one slotted node. The key's tail is what follows the
// prefix and the summary's bytes. Entries tie with it if both have tails, and their
// summaries differ only in the length.
type keySearch struct {
	*walk
	name string
	cold *[]func() // what is rarely needed, to be emitted out of the way

	count, index, tail, tailLen reg.GPVirtual
	threshold                   reg.GPVirtual // the least summary that ties, if any can
}

func (s *keySearch) label(name string) LabelRef { return s.walk.label(s.name + "_" + name) }

func (s *keySearch) later(name string, emit func()) {
	*s.cold = append(*s.cold, func() { mark(s.label(name)); emit() })
}

func (s *keySearch) summary() Mem { return indexed(s.node, s.index, 8, page.HeaderSize) }

// branch sets the index to one more than that of the edge to follow.
func (s *keySearch) branch() {
	s.rank(1, s.label("searched"))
	CMPQ(s.tailLen, U8(12)) // such keys often tie, and asking first would miss a branch of its own
	JHI(s.label("long"))
	excess := difference(s.summary(), s.threshold)
	SHRQ(U8(8), excess)
	JNZ(s.label("searched"))
	mark(s.label("long"))
	s.passTies(32)
	JNZ(s.label("compare"))
	mark(s.label("searched"))
	s.later("equal", func() {
		INCQ(s.index)
		JMP(s.label("searched"))
	})
	s.later("absent", func() { JMP(s.label("searched")) })
}

// leaf sets the index of the key's place. Keys with tails and without, present and
// absent, all take the same branches.
func (s *keySearch) leaf(outsidePrefix LabelRef) (found reg.GPVirtual) {
	s.rank(0, outsidePrefix)
	const width = 64
	found, excess := s.passTies(width)
	long := GP64()
	LEAQ(at(s.tailLen, -width), long)
	SARQ(U8(63), long)
	ANDNQ(found, long, long)
	JNZ(s.label("compare"))
	XORQ(s.ownExcess(), excess)
	CMOVQNE(long, found)
	CMPQ(s.index, s.count)
	CMOVQCC(long, found)
	NEGL(found.As32())
	mark(s.label("searched"))
	for result, name := range [...]string{"absent", "equal"} {
		s.later(name, func() {
			MOVL(U32(result), found.As32())
			JMP(s.label("searched"))
		})
	}
	return found
}

// ownExcess returns how far the key's own summary is above a leaf's threshold.
func (s *keySearch) ownExcess() reg.GPVirtual {
	excess := copyOf(s.tailLen)
	CMPQ(excess, U8(1))
	ADCQ(I8(-1), excess)
	return excess
}

// rank passes the entries that the prefix and the summaries show to be below the key.
// In a branch, whose level is given as 1, it also passes one that equals it.
func (s *keySearch) rank(level int, outsidePrefix LabelRef) {
	s.count, s.index, s.tail, s.tailLen, s.threshold = byteAt(s.node, page.CountAt), GP64(), GP64(), GP64(), GP64()
	ANDL(U8(63), s.count.As32())
	Load(Param("key").Base(), s.tail)
	Load(Param("key").Len(), s.tailLen)
	prefixLen, prefix, limit := byteAt(s.node, page.PrefixAt), GP64(), copyOf(s.tailLen)
	LEAQ(indexed(s.count, s.count, 4, 0), prefix) // past count summaries and count+1 offsets
	LEAQ(indexed(s.node, prefix, 2, page.HeaderSize+2), prefix)
	minInto(limit, prefixLen)
	differ := s.firstDifference(s.name+"_prefix", s.tail, prefix, limit, 64)
	CMPQ(differ, prefixLen)
	JB(s.label("outside_prefix"))
	s.later("outside_prefix", func() {
		MOVL(U32(level), s.index.As32()) // the first edge takes keys below the prefix too
		CMPQ(differ, limit)
		JEQ(outsidePrefix)
		keyByte := GP64()
		MOVBQZX(indexed(s.tail, differ, 1, 0), keyByte)
		CMPB(keyByte.As8(), indexed(prefix, differ, 1, 0))
		CMOVQHI(s.count, s.index)
		JMP(outsidePrefix)
	})

	SUBQ(prefixLen, s.tailLen)
	taken, length := constant(page.SummaryBytes), GP64()
	minInto(taken, s.tailLen)
	LEAL(indexed(zero(), taken, 8, 0), length.As32())
	BZHIQ(length, indexed(s.tail, prefixLen, 1, 0), s.threshold)
	BSWAPQ(s.threshold)
	ADDQ(prefixLen, s.tail)
	ADDQ(taken, s.tail)
	MOVQ(I64(math.MinInt64+level), length)
	if level == 0 {
		CMPQ(taken, s.tailLen)
		ADCQ(taken, length)
	} else {
		ADDQ(taken, length)
	}
	SUBQ(taken, s.tailLen)
	ADDQ(length, s.threshold)
	MOVQ(s.rankNode(s.node, s.count, s.broadcast(s.threshold), false), s.index)
}

// passTies passes the entries whose tails, in their first width bytes, are below the
// key's. It returns all ones, and sets the flags by that, if the entry at which it stops
// ties and agrees as far as that and both tails go; and how far that entry's summary
// is above the threshold.
//
// It goes one by one, since those steps overlap and a binary search's would not. They
// have one way out, so a node costs one missed branch at most.
func (s *keySearch) passTies(width int) (agrees, excess reg.GPVirtual) {
	const spilled = page.SpilledKey - page.SummaryBytes - 1 // its excess
	inKey := constant(int64(width))
	minInto(inKey, s.tailLen)
	BZHIQ(inKey, inMemory(math.MaxUint64), inKey)
	key, ties := s.loadBytes(s.tail, width), GP64()

	mark(s.label("tie"))
	notAbove, notBelow := s.orderBytes(indexed(s.node, cellOffset(s.node, s.count, s.index, 0), 1, 0), key)
	excess = difference(s.summary(), s.threshold)
	CMPQ(excess, U32(spilled))
	JEQ(s.label("compare"))
	SBBQ(ties, ties)
	// An entry is below from where it ends, and what counts is the first byte that is not equal.
	INCQ(excess)
	BZHIQ(excess, notBelow, notBelow)
	ANDNQ(inKey, notBelow, notBelow)
	ANDQ(ties, notBelow)
	above, upToAbove := notAbove, GP64()
	NOTQ(above)
	BLSMSKQ(above, upToAbove)
	TESTQ(upToAbove, notBelow)
	JZ(s.label("stopped"))
	INCQ(s.index)
	CMPQ(s.index, s.count)
	JLS(s.label("tie"))
	MOVQ(s.count, s.index) // what follows the summaries looked like one
	JMP(s.label("absent"))

	mark(s.label("stopped"))
	BZHIQ(excess, above, above)
	DECQ(excess)
	ANDQ(inKey, above)
	CMPQ(above, U8(1))
	SBBQ(above, above)
	ANDQ(ties, above)
	s.later("compare", s.compareTies)
	return above, excess
}

// compareTies goes on from where passTies could not tell, with whole tails.
func (s *keySearch) compareTies() {
	CMPQ(s.index, s.count)
	JAE(s.label("absent"))
	TESTQ(s.tailLen, s.tailLen)
	JZ(s.label("absent"))
	head := copyOf(s.summary())
	XORQ(s.threshold, head)
	SHRQ(U8(8), head)
	JNZ(s.label("absent"))
	s.compareTail()
	JG(s.label("absent"))
	JEQ(s.label("equal"))
	INCQ(s.index)
	JMP(s.label("compare"))
}

// loadBytes returns the vectors that hold so many bytes.
func (v variant) loadBytes(from reg.GPVirtual, width int) (vectors []reg.VecVirtual) {
	if v.wide() && width == 64 {
		z := ZMM()
		VMOVDQU64(at(from, 0), z)
		return append(vectors, z)
	}
	for offset := 0; offset < width; offset += 32 {
		y := YMM()
		VMOVDQU(at(from, offset), y)
		vectors = append(vectors, y)
	}
	return vectors
}

// orderBytes returns a bit for each byte in memory: whether it is not above its
// fellow in the vectors, and whether it is not below.
func (v variant) orderBytes(bytes Mem, vectors []reg.VecVirtual) (notAbove, notBelow reg.GPVirtual) {
	notAbove, notBelow = GP64(), GP64()
	if v.wide() {
		const atMost, atLeast = 2, 5
		k := K()
		VPCMPUB(U8(atLeast), bytes, vectors[0], k)
		KMOVQ(k, notAbove)
		VPCMPUB(U8(atMost), bytes, vectors[0], k)
		KMOVQ(k, notBelow)
		return notAbove, notBelow
	}
	for i, fellow := range vectors {
		y, least := YMM(), YMM()
		VMOVDQU(bytes.Offset(32*i), y)
		VPMINUB(y, fellow, least)
		collect := func(bits reg.GPVirtual, lesser reg.VecVirtual) {
			equal, more := YMM(), bits
			if VPCMPEQB(least, lesser, equal); i > 0 {
				more = GP64()
			}
			if VPMOVMSKB(equal, more.As32()); i > 0 {
				SHLQ(U8(32), more)
				ORQ(more, bits)
			}
		}
		collect(notAbove, y)
		collect(notBelow, fellow)
	}
	return notAbove, notBelow
}

// cellOffset returns a node's offset i, plus shift, kept within the slot.
func cellOffset(node, count, i reg.GPVirtual, shift int8) reg.GPVirtual {
	offset := GP64()
	LEAQ(indexed(node, count, 8, page.HeaderSize), offset)
	MOVWQZX(indexed(offset, i, 2, 0), offset)
	if shift != 0 {
		ADDL(I8(shift), offset.As32())
	}
	ANDL(U32(page.Size-1), offset.As32())
	return offset
}

// compareTail sets the flags as for the tail of entry i less the key's tail.
func (s *keySearch) compareTail() {
	w, node, count, i, tail, tailLen := s.walk, s.node, s.count, s.index, s.tail, s.tailLen
	length := indexed(node, i, 8, page.HeaderSize)
	limit := GP64()
	MOVBQZX(length, limit)
	CMPB(limit.As8(), U8(page.SpilledKey))
	JEQ(w.label("give_up"))
	SUBB(U8(page.SummaryBytes), limit.As8()) // a torn length stays a byte
	minInto(limit, tailLen)
	cell := cellOffset(node, count, i, 0)
	ADDQ(node, cell)
	differ, order := w.firstDifference(s.name+"_tail", tail, cell, limit, 64), GP64()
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
