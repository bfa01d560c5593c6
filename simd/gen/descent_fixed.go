package main

import (
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

const (
	summariesAt = int(page.FixedSummariesAt)
	edgesAt     = int(page.FixedEdgesAt)
)

// A fixedKind is the geometry of a branch, or of a narrow or wide leaf.
type fixedKind struct {
	name                  string
	entries, mask, keysAt int
}

var (
	fixedBranch = fixedKind{"branch", page.NarrowEntries, 0, int(page.NarrowKeysAt)}
	narrowLeaf  = fixedKind{"narrow", page.NarrowEntries, page.NarrowMask, int(page.NarrowKeysAt)}
	wideLeaf    = fixedKind{"wide", page.WideEntries, page.WideMask, int(page.WideKeysAt)}
)

// A wordSearch emits searches for one word. What is rarely needed is kept in
// cold, to be emitted out of the way.
type wordSearch struct {
	*walk
	word reg.GPVirtual
	cold []func()
}

func (s *wordSearch) emitCold() {
	for i := 0; i < len(s.cold); i++ {
		s.cold[i]()
	}
}

// summary is Node.summarizeWord.
func (s *wordSearch) summary(node reg.GPVirtual, kind fixedKind) reg.GPVirtual {
	summary, most := GP64(), uint64(math.MaxUint16/(kind.mask+1))
	MOVQ(s.word, reg.RDX)
	SUBQ(at(node, int(page.BaseAt)), reg.RDX)
	CMOVQLT(inMemory(0), reg.RDX)
	MULXQ(at(node, int(page.ScaleAt)), summary, summary)
	CMPQ(summary, U32(most))
	CMOVQHI(inMemory(most), summary)
	if kind.mask != 0 {
		SHLL(U8(bits.Len(uint(kind.mask))), summary.As32())
	}
	return summary
}

// countSummaries counts those of the first count summaries, among 32 or 64 at an address, that are
// below the target. In a branch the first always counts, which AVX-512 gets by counting equal ones too.
func (v variant) countSummaries(first Mem, lanes int, count reg.GPVirtual, target reg.VecVirtual, branch bool) reg.GPVirtual {
	bits := GP64()
	if v.wide() {
		const above, notBelow = 6, 5
		low, high, predicate := K(), K(), U8(above)
		if branch {
			predicate = notBelow
		}
		VPCMPUW(predicate, first, target, low)
		if lanes > 32 {
			VPCMPUW(predicate, first.Offset(64), target, high)
			KUNPCKDQ(low, high, low)
		}
		KMOVQ(low, bits)
		BZHIQ(count, bits, bits)
		POPCNTQ(bits, bits)
		return bits
	}
	// Unsigned lanes compare through a subtraction that stops at zero.
	zeros := YMM()
	VPXOR(zeros, zeros, zeros)
	thirtyTwo := func(from Mem, notBelow reg.GPVirtual) {
		low, high := YMM(), YMM()
		VPSUBUSW(from, target, low)
		VPSUBUSW(from.Offset(32), target, high)
		VPACKSSWB(high, low, low)
		VPCMPEQB(zeros, low, low)
		VPMOVMSKB(low, notBelow.As32())
	}
	thirtyTwo(first, bits)
	if lanes > 32 {
		high := GP64()
		thirtyTwo(first.Offset(64), high)
		SHLQ(U8(32), high)
		ORQ(high, bits)
	}
	ANDNQ(indexed(addressOf(summaryMasks), count, 8, 0), bits, bits)
	if branch {
		ORQ(U8(1), bits)
	}
	POPCNTQ(bits, bits)
	return bits
}

// summaryMasks is laneMasks for summaries of 16 bits, and for any count that a byte holds.
var summaryMasks Mem

func emitSummaryMasks() {
	summaryMasks = GLOBL("summaryMasks", RODATA|NOPTR)
	mask := uint64(0)
	for count := range 256 {
		DATA(8*count, U64(mask))
		if count < 64 {
			mask |= 1 << (count&^0b11000 | count&0b1000<<1 | count&0b10000>>1)
		}
	}
}

// beyond returns how far count is above first, or zero.
func beyond(count reg.GPVirtual, first int) reg.GPVirtual {
	rest, none := copyOf(count), zero()
	SUBQ(U8(first), rest)
	CMOVQLT(none, rest)
	return rest
}

// rankSummary counts the node's summaries that are below one.
func (v variant) rankSummary(node, count, summary reg.GPVirtual, kind fixedKind) reg.GPVirtual {
	target := v.broadcast16(summary)
	rank := v.countSummaries(at(node, summariesAt), 64, count, target, kind == fixedBranch)
	if kind.entries > 64 {
		ADDQ(v.countSummaries(at(node, summariesAt+2*64), 32, beyond(count, 64), target, false), rank)
	}
	return rank
}

// rankKeys counts whole keys, which need not be in order.
func (s *wordSearch) rankKeys(node, count reg.GPVirtual, kind fixedKind) reg.GPVirtual {
	base, target, first := GP64(), s.broadcast(s.word), copyOf(count)
	LEAQ(at(node, kind.keysAt-page.HeaderSize), base)
	minInto(first, constant(page.Lanes))
	rank := s.rankNode(base, first, target, kind == fixedBranch)
	if kind.entries > page.Lanes {
		ADDQ(U32(8*page.Lanes), base)
		ADDQ(s.rankNode(base, beyond(count, page.Lanes), target, false), rank)
	}
	return rank
}

// edge returns the slot of the child that holds the word, and one more than its index.
func (s *wordSearch) edge(node reg.GPVirtual) (index, slot reg.GPVirtual) {
	count, summary := byteAt(node, page.CountAt), s.summary(node, fixedBranch)
	index = s.rankSummary(node, count, summary, fixedBranch)
	tied := indexed(node, index, 2, summariesAt)
	if s.wide() {
		tied = tied.Offset(-2)
	}
	CMPW(tied, summary.As16())
	tie, ranked := s.label(s.step+"branch_tie"), s.label(s.step+"branch_ranked")
	JEQ(tie)
	mark(ranked)
	s.cold = append(s.cold, func() {
		mark(tie)
		MOVQ(s.rankKeys(node, count, fixedBranch), index)
		JMP(ranked)
	})
	return index, childAt(node, index)
}

func childAt(node, upTo reg.GPVirtual) reg.GPVirtual {
	slot := GP64()
	MOVL(indexed(node, upTo, page.EdgeSize, edgesAt-page.EdgeSize), slot.As32())
	return slot
}

// eachLeafKind emits body for the leaf's kind.
func (s *wordSearch) eachLeafKind(name string, leaf reg.GPVirtual, body func(fixedKind)) {
	CMPB(at(leaf, int(page.PrefixAt)), U8(wideLeaf.mask))
	JEQ(s.label(name + "_wide"))
	body(narrowLeaf)
	mark(s.label(name + "_done"))
	s.cold = append(s.cold, func() {
		mark(s.label(name + "_wide"))
		body(wideLeaf)
		JMP(s.label(name + "_done"))
	})
}

func placeOf(leaf, index reg.GPVirtual, kind fixedKind) reg.GPVirtual {
	place := GP64()
	loadPlace(place, leaf, index, kind)
	return place
}

func loadPlace(place, leaf, index reg.GPVirtual, kind fixedKind) {
	MOVWQZX(indexed(leaf, index, 2, summariesAt), place)
	ANDL(U8(kind.mask), place.As32())
}

// entry is Node.SearchWord for a leaf. It has one branch, for a tie with another
// key, so that hits and misses may come in any order.
func (s *wordSearch) entry(leaf reg.GPVirtual) (index, found reg.GPVirtual) {
	index, found = GP64(), GP64()
	s.eachLeafKind("search", leaf, func(kind fixedKind) { s.entryIn(leaf, kind, index, found) })
	return index, found
}

func (s *wordSearch) entryIn(leaf reg.GPVirtual, kind fixedKind, index, found reg.GPVirtual) (place reg.GPVirtual) {
	count, summary := byteAt(leaf, page.CountAt), s.summary(leaf, kind)
	MOVQ(s.rankSummary(leaf, count, summary, kind), index)
	within, place := GP64(), GP64()
	compare := func() {
		loadPlace(place, leaf, index, kind)
		key := copyOf(indexed(leaf, place, 8, kind.keysAt))
		CMPQ(index, count)
		CMOVQCC(s.word, key)
		SETCS(within.As8())
		CMPQ(key, s.word)
	}
	compare()
	JLT(s.label(kind.name + "_tie"))
	mark(s.label(kind.name + "_settled"))
	SETEQ(found.As8())
	ANDB(within.As8(), found.As8())
	mark(s.label(kind.name + "_known"))
	s.cold = append(s.cold, func() {
		mark(s.label(kind.name + "_tie"))
		INCQ(index) // most ties are with one key, as the next summary shows
		next := GP64()
		MOVWLZX(indexed(leaf, index, 2, summariesAt), next.As32())
		XORL(summary.As32(), next.As32())
		CMPL(next.As32(), U8(kind.mask))
		JLS(s.label(kind.name + "_tied_again"))
		XORL(found.As32(), found.As32())
		JMP(s.label(kind.name + "_known"))
		mark(s.label(kind.name + "_tied_again"))
		compare()
		JGE(s.label(kind.name + "_settled"))
		MOVQ(s.rankKeys(leaf, count, kind), index)
		compare()
		JMP(s.label(kind.name + "_settled"))
	})
	return place
}

// toLeaf goes down the branches, and shows visit each edge before following it.
func (s *wordSearch) toLeaf(visit func(upTo reg.GPVirtual)) {
	down := func(name string) {
		defer func(outer string) { s.step = outer }(s.step)
		s.step = name
		upTo, slot := s.edge(s.node)
		visit(upTo)
		s.follow(slot, upTo, 1)
	}
	// A search loads the summaries itself, and prefetching the rest pays only in
	// the lowest levels of a tree too tall to be cached.
	CMPL(s.level.As32(), U8(1))
	JLS(s.label("short"))
	mark(s.label("high"))
	down("high")
	CMPL(s.level.As32(), U8(1))
	JHI(s.label("high"))
	prefetchBytes(s.node, edgesAt, page.Size)
	down("low")
	prefetchBytes(s.node, narrowLeaf.keysAt+63, page.Size)
	mark(s.label("leaf"))
	s.cold = append(s.cold, func() {
		mark(s.label("short"))
		JCS(s.label("leaf"))
		down("only")
		JMP(s.label("leaf"))
	})
}

func (w *walk) findWord() {
	w.start(true)
	s := &wordSearch{walk: w, word: param("word")}
	s.toLeaf(func(reg.GPVirtual) {})
	w.finish(s.entry(w.node))
	s.emitCold()
}
