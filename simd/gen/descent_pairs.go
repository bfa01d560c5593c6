package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

// These kernels do a whole operation in one call, on a tree with 8-byte values,
// whose leaves then have a branch's geometry. Those that write are for a tree with
// one writer, and leave undone whatever does not fit its leaf.

const pairEntries = (page.Size - edgesAt) / 8

func (w *walk) getPair() {
	w.start(true)
	s, index, found := &wordSearch{walk: w, word: param("word")}, GP64(), GP64()
	s.toLeaf(func(reg.GPVirtual) {})
	value := zero()
	place := s.entryIn(w.node, narrowLeaf, index, found) // and the flags are those of found
	CMOVQNE(indexed(w.node, place, 8, edgesAt), value)
	if w.checked {
		CMPQ(at(w.node, 0), w.version)
	} else {
		CMPQ(field(w.tree(), "Tree_closed"), U8(0))
	}
	JNE(w.label("lost"))
	Store(value, Return("value"))
	Store(found.As8(), Return("found"))
	Store(constant(1).As8(), Return("valid"))
	leave()

	mark(w.label("lost"))
	Store(zero().As8(), Return("valid"))
	leave()
	s.emitCold()
}

// A pairWrite is a write that has found its place in a leaf that it may change.
type pairWrite struct {
	*wordSearch
	edges                      string // the list of the edges that lead to it, within the trail
	top, count, summary, index reg.GPVirtual
}

func (w *walk) noteEdge(upTo reg.GPVirtual) {
	edge := GP64()
	LEAQ(indexed(w.node, upTo, page.EdgeSize, edgesAt-page.EdgeSize), edge)
	MOVQ(edge, edgeIn(copyOf(field(param("t"), "Tree_trail")), "trail_edges", w.level))
}

func (w *walk) mustBeThawed() {
	CMPQ(copyOf(at(w.node, int(page.BirthAt))), field(param("t"), "Tree_frozen"))
	JLS(w.label("lost"))
}

// startWrite descends, noting each edge in the trail.
func (v variant) startWrite() pairWrite {
	w := &walk{variant: v, name: "write"}
	w.start(true)
	w.mustBeThawed() // or no leaf is
	s, top := &wordSearch{walk: w, word: param("word")}, copyOf(w.level)
	s.toLeaf(w.noteEdge)
	w.mustBeThawed()
	return pairWrite{wordSearch: s, edges: "trail_edges", top: top, count: byteAt(w.node, page.CountAt)}
}

// search sets the summary and the index, and jumps to "absent" unless the word is there.
func (p *pairWrite) search() {
	p.summary = p.wordSearch.summary(p.node, narrowLeaf)
	p.index = p.rankSummary(p.node, p.count, p.summary, narrowLeaf)
	tied := GP64()
	MOVWLZX(indexed(p.node, p.index, 2, summariesAt), tied.As32())
	XORL(p.summary.As32(), tied.As32())
	CMPL(tied.As32(), U8(narrowLeaf.mask))
	JHI(p.label("absent"))
	compare := func() {
		CMPQ(p.index, p.count)
		JEQ(p.label("absent"))
		CMPQ(indexed(p.node, placeOf(p.node, p.index, narrowLeaf), 8, narrowLeaf.keysAt), p.word)
	}
	mark(p.label("ranked"))
	compare()
	JGT(p.label("absent"))
	JLT(p.label("tie"))
	p.cold = append(p.cold, func() {
		mark(p.label("tie"))
		INCQ(p.index) // most ties are with one key
		compare()
		JGE(p.label("ranked"))
		MOVQ(p.rankKeys(p.node, p.count, narrowLeaf), p.index)
		JMP(p.label("ranked"))
	})
}

// publish does what Node.Publish, Tree.recount and Tree.leaveLeaf do. way returns the
// list of the edges that lead to the leaf, and the level of the highest.
func (w *walk) publish(name string, added int8, way func(trail reg.GPVirtual) (edges Mem, top reg.GPVirtual)) {
	t := param("t")
	ADDQ(U8(page.OneChange), at(w.node, 0))
	INCQ(field(t, "Tree_writes"))
	if added != 0 {
		ADDQ(I8(added), field(t, "Tree_length"))
	}
	trail, edge := copyOf(field(t, "Tree_trail")), t
	edges, top := way(trail)
	TESTL(top.As32(), top.As32())
	JZ(w.label(name + "_counted"))
	if INCQ(field(trail, "trail_edits")); added != 0 {
		mark(w.label(name + "_count"))
		MOVQ(edges.Idx(top, 8), edge)
		ADDL(I8(added), at(edge, 4))
		DECL(top.As32())
		JNZ(w.label(name + "_count"))
	}
	mark(w.label(name + "_counted"))
}

func (p pairWrite) publish(name string, added int8) {
	if added != 0 {
		ADDB(I8(added), at(p.node, int(page.CountAt)))
	}
	p.walk.publish(name, added, func(trail reg.GPVirtual) (Mem, reg.GPVirtual) { return field(trail, p.edges), p.top })
}

// edgeIn is where the trail holds the address of the edge taken at a level.
func edgeIn(trail reg.GPVirtual, list string, level reg.GPVirtual) Mem {
	return Mem{Symbol: Symbol{Name: list}, Base: trail, Index: level, Scale: 8}
}

func (p pairWrite) leaveWith(results ...int64) {
	for i, result := range results {
		Store(constant(result).As8(), ReturnIndex(i))
	}
	leave()
}

func (p pairWrite) summaries() reg.GPVirtual {
	column := GP64()
	LEAQ(at(p.node, summariesAt-lanesAt), column)
	return column
}

// addPair stores the pair in the next place, and adds that to its summary.
func (p pairWrite) addPair() {
	CMPL(p.count.As32(), U8(pairEntries))
	JAE(p.label("lost"))
	CMPQ(constant(math.MaxUint32), field(param("t"), "Tree_length"))
	JLE(p.label("lost"))
	MOVQ(p.word, indexed(p.node, p.count, 8, narrowLeaf.keysAt))
	MOVQ(param("value"), indexed(p.node, p.count, 8, edgesAt))
	ORL(p.count.As32(), p.summary.As32())
}

// hintOrder is the byte of the tree's hint that hint.order returns.
func hintOrder() Mem { return field(param("t"), "Tree_last+4") }

func (v variant) putPair() {
	CMPQ(field(param("t"), "Tree_last"), U8(0))
	JNE(v.label("hinted"))
	p := v.startWrite()
	p.put(func() {})
	tailCall("putPairGo")

	// A word that falls on the inner side of an end's leaf may belong to another.
	mark(v.label("hinted"))
	order := GP64()
	MOVBQZX(hintOrder(), order)
	CMPB(order.As8(), U8(page.Back))
	JNE(v.label("not_appending"))
	v.appendPair()
	mark(v.label("not_appending"))
	CMPB(order.As8(), U8(page.Late))
	JNE(v.label("descending"))
	for _, side := range []string{"back", "front"} {
		p := v.startAtEnd("put_"+side, side)
		p.word = param("word")
		p.put(func() {
			if side == "back" {
				TESTQ(p.index, p.index)
			} else {
				CMPQ(p.index, p.count)
			}
			JEQ(p.label("lost"))
		})
		tailCall("putPairGo")
		if side == "back" {
			mark(v.label("descending"))
		}
	}
}

// put sets the word's value in the leaf, if admit lets an insert go on. What follows
// it is for a write that is lost.
func (p *pairWrite) put(admit func()) {
	p.search()
	MOVQ(param("value"), indexed(p.node, placeOf(p.node, p.index, narrowLeaf), 8, edgesAt))
	p.publish("replace", 0)
	p.leaveWith(1)

	mark(p.label("absent"))
	admit()
	p.addPair()
	p.insertLane(p.summaries(), blockLanes, p.count, p.index, p.summary)
	p.publish("insert", +1)
	p.leaveWith(1)
	p.emitCold()
	mark(p.label("lost"))
}

// spine loads the leaf of one of the trail's spines, if that is known, and returns the trail
// and how the names of the spine's fields start.
func (w *walk) spine(side string, leaf reg.GPVirtual, unknown LabelRef) (trail reg.GPVirtual, spine string) {
	t, spine := param("t"), "trail_"+side+"+spine_"
	trail = copyOf(field(t, "Tree_trail"))
	TESTQ(trail, trail)
	JZ(unknown)
	shape := copyOf(field(t, "Tree_writes"))
	SUBQ(field(trail, "trail_edits"), shape)
	CMPQ(shape, field(trail, spine+"shape"))
	JNE(unknown)
	MOVQ(field(trail, spine+"leaf"), leaf)
	TESTQ(leaf, leaf)
	JZ(unknown)
	return trail, spine
}

// startAtEnd takes the leaf and the edges from a spine.
func (v variant) startAtEnd(name, side string) pairWrite {
	w := &walk{variant: v, name: name, node: GP64()}
	trail, spine := w.spine(side, w.node, w.label("lost"))
	w.mustBeThawed()
	return pairWrite{
		wordSearch: &wordSearch{walk: w}, edges: spine + "edges",
		top: copyOf(field(trail, spine+"top")), count: byteAt(w.node, page.CountAt),
	}
}

// appendPair compares one key.
func (v variant) appendPair() {
	p := v.startAtEnd("append", "back")
	p.word = param("word")
	last := copyOf(p.count)
	DECQ(last)
	JL(p.label("lost"))
	CMPQ(indexed(p.node, placeOf(p.node, last, narrowLeaf), 8, narrowLeaf.keysAt), p.word)
	JGE(p.label("lost"))
	p.summary = p.wordSearch.summary(p.node, narrowLeaf)
	p.addPair()
	MOVW(p.summary.As16(), indexed(p.node, p.count, 2, summariesAt))
	p.publish("insert", +1)
	p.leaveWith(1)

	mark(p.label("lost"))
	tailCall("putPairGo")
}

func (v variant) deletePair() {
	p := v.startWrite()
	p.search()
	last := p.count
	DECL(last.As32())
	CMPL(last.As32(), U8(page.FewestPairs))
	JB(p.label("lost"))
	p.removePair(last, placeOf(p.node, p.index, narrowLeaf))
	p.publish("remove", -1)
	p.leaveWith(1, 1)

	mark(p.label("absent"))
	p.leaveWith(0, 1)
	mark(p.label("lost"))
	p.leaveWith(0, 0)
	p.emitCold()
}

// removePair is Node.RemoveWord.
func (p pairWrite) removePair(last, hole reg.GPVirtual) {
	for _, column := range []int{narrowLeaf.keysAt, edgesAt} {
		MOVQ(copyOf(indexed(p.node, last, 8, column)), indexed(p.node, hole, 8, column))
	}
	p.removeLane(p.summaries(), blockLanes, last, p.index, constant(int64(narrowLeaf.mask)))
}

func (v variant) popPair() {
	atBack := GP8()
	Load(Param("last"), atBack)
	TESTB(atBack, atBack)
	JNZ(v.label("back"))
	for _, side := range []string{"front", "back"} {
		if side == "back" {
			mark(v.label(side))
		}
		p := v.startAtEnd("pop_"+side, side)
		last := p.count
		DECL(last.As32())
		JLE(p.label("lost"))
		if p.index = last; side == "front" {
			p.index = zero()
		}
		hole := placeOf(p.node, p.index, narrowLeaf)
		Store(copyOf(indexed(p.node, hole, 8, narrowLeaf.keysAt)), Return("word"))
		Store(copyOf(indexed(p.node, hole, 8, edgesAt)), Return("value"))
		if side == "back" { // nothing moves if it came last too
			CMPL(hole.As32(), last.As32())
			JEQ(p.label("removed"))
		}
		p.removePair(last, hole)
		mark(p.label("removed"))
		p.publish("pop", -1)
		Store(constant(1).As8(), Return("done"))
		leave()

		mark(p.label("lost"))
		tailCall("popPairGo")
	}
}
