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
	summary, least := GP64(), zero()
	MOVQ(s.word, reg.RDX)
	SUBQ(at(node, int(page.BaseAt)), reg.RDX)
	CMOVQLT(least, reg.RDX)
	MULXQ(at(node, int(page.ScaleAt)), summary, summary)
	minInto(summary, constant(int64(math.MaxUint16/(kind.mask+1))))
	if kind.mask != 0 {
		SHLL(U8(bits.Len(uint(kind.mask))), summary.As32())
	}
	return summary
}

// lanesBelow returns a bit for each of that many summaries at first: whether it
// is below the target.
func (v variant) lanesBelow(first Mem, lanes int, target reg.VecVirtual) reg.GPVirtual {
	below := GP64()
	if v.wide() {
		const above = 6
		low, high := K(), K()
		VPCMPUW(U8(above), first, target, low)
		if lanes > 32 {
			VPCMPUW(U8(above), first.Offset(64), target, high)
			KUNPCKDQ(low, high, low)
		}
		KMOVQ(low, below)
		return below
	}
	// Unsigned lanes compare through their minimum.
	thirtyTwo := func(from Mem, notBelow reg.GPVirtual) {
		low, high := YMM(), YMM()
		VPMINUW(from, target, low)
		VPMINUW(from.Offset(32), target, high)
		VPCMPEQW(low, target, low)
		VPCMPEQW(high, target, high)
		VPACKSSWB(high, low, low)
		VPERMQ(U8(0b11_01_10_00), low, low)
		VPMOVMSKB(low, notBelow.As32())
	}
	thirtyTwo(first, below)
	if lanes > 32 {
		high := GP64()
		thirtyTwo(first.Offset(64), high)
		SHLQ(U8(32), high)
		ORQ(high, below)
	}
	NOTQ(below)
	return below
}

// beyond returns how far count is above first, or zero.
func beyond(count reg.GPVirtual, first int) reg.GPVirtual {
	rest, none := copyOf(count), zero()
	SUBQ(U8(first), rest)
	CMOVQLT(none, rest)
	return rest
}

// rankSummary counts the node's summaries that are below one. A branch's first
// always counts.
func (v variant) rankSummary(node, count, summary reg.GPVirtual, kind fixedKind) reg.GPVirtual {
	target := v.broadcast16(summary)
	rank := v.lanesBelow(at(node, summariesAt), 64, target)
	if kind == fixedBranch {
		ORQ(U8(1), rank)
	}
	BZHIQ(count, rank, rank)
	POPCNTQ(rank, rank)
	if kind.entries > 64 {
		more := v.lanesBelow(at(node, summariesAt+2*64), 32, target)
		BZHIL(beyond(count, 64).As32(), more.As32(), more.As32())
		POPCNTL(more.As32(), more.As32())
		ADDQ(more, rank)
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
	CMPW(indexed(node, index, 2, summariesAt), summary.As16())
	JEQ(s.label("branch_tie"))
	mark(s.label("branch_ranked"))
	s.cold = append(s.cold, func() {
		mark(s.label("branch_tie"))
		MOVQ(s.rankKeys(node, count, fixedBranch), index)
		JMP(s.label("branch_ranked"))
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
	MOVWQZX(indexed(leaf, index, 2, summariesAt), place)
	ANDL(U8(kind.mask), place.As32())
	return place
}

// entry is Node.SearchWord for a leaf. It has one branch, for a tie with another
// key, so that hits and misses may come in any order.
func (s *wordSearch) entry(leaf reg.GPVirtual) (index, found reg.GPVirtual) {
	index, found = GP64(), GP64()
	s.eachLeafKind("search", leaf, func(kind fixedKind) { s.entryIn(leaf, kind, index, found) })
	return index, found
}

func (s *wordSearch) entryIn(leaf reg.GPVirtual, kind fixedKind, index, found reg.GPVirtual) {
	count, summary := byteAt(leaf, page.CountAt), s.summary(leaf, kind)
	MOVQ(s.rankSummary(leaf, count, summary, kind), index)
	within := GP64()
	compare := func() {
		key := copyOf(indexed(leaf, placeOf(leaf, index, kind), 8, kind.keysAt))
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
	s.cold = append(s.cold, func() {
		mark(s.label(kind.name + "_tie"))
		INCQ(index) // most ties are with one key
		compare()
		JGE(s.label(kind.name + "_settled"))
		MOVQ(s.rankKeys(leaf, count, kind), index)
		compare()
		JMP(s.label(kind.name + "_settled"))
	})
}

// toLeaf goes down the branches, and shows visit each edge before following it.
func (s *wordSearch) toLeaf(visit func(upTo reg.GPVirtual)) {
	TESTL(s.level.As32(), s.level.As32())
	JZ(s.label("leaf"))
	// A search loads the summaries itself, and prefetching the rest pays only in
	// the lowest levels of a tree too tall to be cached.
	cachedAbove := zero()
	CMPL(s.level.As32(), U8(1))
	SETHI(cachedAbove.As8())
	mark(s.label("branch"))
	upTo, slot := s.edge(s.node)
	visit(upTo)
	s.follow(slot, upTo, 1)
	CMPL(s.level.As32(), cachedAbove.As32())
	JHI(s.label("branch"))
	TESTL(cachedAbove.As32(), cachedAbove.As32())
	JZ(s.label("leaf"))
	prefetchBytes(s.node, edgesAt, page.Size)
	TESTL(s.level.As32(), s.level.As32())
	JNZ(s.label("branch"))
	prefetchBytes(s.node, narrowLeaf.keysAt+63, edgesAt&^63)
	mark(s.label("leaf"))
}

func (w *walk) findWord() {
	w.start(true)
	s := &wordSearch{walk: w, word: param("word")}
	s.toLeaf(func(reg.GPVirtual) {})
	w.finish(s.entry(w.node))
	s.emitCold()
}
