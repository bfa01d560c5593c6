package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
)

// findWords makes a pass over the lanes for each level, and two for the leaves.
// Each pass prefetches only the lines that the next one reads. A lane's Leaf is
// the node that it has reached, and its Version that of its parent.
func (v variant) findWords() {
	w := &walk{variant: v, name: "lanes", checked: true}
	w.start(false)
	s, root, version, level := &wordSearch{walk: w, word: GP64()}, w.node, w.version, w.level
	v.eachLane("start", func(lane reg.GPVirtual) {
		MOVQ(root, laneField(lane, "Leaf"))
		MOVQ(root, field(lane, "Lane_parent"))
		MOVQ(version, laneField(lane, "Version"))
	})

	mark(v.label("level"))
	DECL(level.As32())
	JL(v.label("leaves"))
	v.eachLane("branches", func(lane reg.GPVirtual) {
		node, child := s.arrive(lane), GP64()
		_, slot := s.edge(node)
		w.locate(slot, child)
		MOVQ(node, field(lane, "Lane_parent"))
		MOVQ(child, laneField(lane, "Leaf"))
		prefetchBytes(child, 0, narrowLeaf.keysAt)
		CMPL(level.As32(), U8(1))
		JNE(v.label("prefetched"))
		prefetchBytes(child, edgesAt, page.Size)
		mark(v.label("prefetched"))
	})
	JMP(v.label("level"))

	mark(v.label("leaves"))
	v.eachLane("summaries", func(lane reg.GPVirtual) {
		leaf := s.arrive(lane)
		s.eachLeafKind("prefetch", leaf, func(kind fixedKind) {
			index := v.rankSummary(leaf, byteAt(leaf, page.CountAt), s.summary(leaf, kind), kind)
			place, valuesAt := placeOf(leaf, index, kind), GP64()
			PREFETCHT0(indexed(leaf, place, 8, kind.keysAt))
			IMULQ(byteAt(leaf, page.ValueWidthAt), place)
			MOVWQZX(at(leaf, int(page.ValuesAt)), valuesAt)
			ADDQ(valuesAt, place)
			PREFETCHT0(indexed(leaf, place, 1, 0))
		})
	})
	v.eachLane("entries", func(lane reg.GPVirtual) {
		MOVQ(field(lane, "Lane_Word"), s.word)
		index, found := s.entry(copyOf(laneField(lane, "Leaf")))
		MOVQ(index, laneField(lane, "Index"))
		MOVB(found.As8(), laneField(lane, "Found"))
	})
	leave()

	s.emitCold()
	mark(w.label("lost"))
	VZEROUPPER()
	tailCall("findManyGo")
}

func laneField(lane reg.GPVirtual, name string) Mem { return field(lane, "Lane_Place+Place_"+name) }

func (v variant) eachLane(name string, body func(lane reg.GPVirtual)) {
	lane, left := GP64(), GP64()
	Load(Param("lanes").Base(), lane)
	Load(Param("lanes").Len(), left)
	mark(v.label(name))
	DECQ(left)
	JL(v.label(name + "_done"))
	body(lane)
	LEAQ(field(lane, "Lane__size"), lane)
	JMP(v.label(name))
	mark(v.label(name + "_done"))
}

// arrive is descent.arrive: it returns the lane's node, and records its version.
func (s *wordSearch) arrive(lane reg.GPVirtual) reg.GPVirtual {
	MOVQ(field(lane, "Lane_Word"), s.word)
	node, parent := copyOf(laneField(lane, "Leaf")), copyOf(field(lane, "Lane_parent"))
	version, stale := copyOf(at(node, 0)), constant(int64(page.Stale))
	ORQ(stale, version)
	CMPQ(copyOf(at(parent, 0)), laneField(lane, "Version"))
	CMOVQNE(stale, version)
	MOVQ(version, laneField(lane, "Version"))
	return node
}
