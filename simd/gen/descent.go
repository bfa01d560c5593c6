package main

import (
	"math/bits"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

const (
	results     = "(leaf uintptr, version uint64, index int, found bool)"
	headerLanes = page.HeaderSize / 8
	stepSize    = 3 * 8 // descend_amd64.go pins it
)

// descent emits the kernels of internal/tree, whose twin is Tree.descend. They
// only read, and whatever the slots hold they stay within one slot past a node.
func descent() {
	ConstraintExpr("!purego,!yields")
	laneMasks = emitLaneMasks()

	TEXT("findWord", NOSPLIT, "func(t uintptr, word int64, p uintptr) "+results)
	variants(field(param("t"), "Tree_kernels"), "findWordGo", variant.findWord)

	TEXT("findBytesSIMD", NOSPLIT, "func(t uintptr, key []byte, p uintptr) "+results)
	CMPB(field(param("t"), "Tree_kernels"), U8(simd.AVX512))
	JNE(LabelRef("narrow"))
	variant(simd.AVX512).findBytes()
	Label("narrow")
	variant(simd.AVX2).findBytes()
}

// field addresses a struct's field by its name in go_asm.h.
func field(base reg.Register, name string) Mem { return Mem{Symbol: Symbol{Name: name}, Base: base} }

func byteAt(base reg.Register, offset uintptr) reg.GPVirtual {
	r := GP64()
	MOVBQZX(at(base, int(offset)), r)
	return r
}

// A walk is the state of a descent.
type walk struct {
	variant
	node, version, level reg.GPVirtual
	stale                reg.GPVirtual // not zero once a check has failed
}

// start arrives at the root.
func (v variant) start() *walk {
	t, slot := param("t"), GP64()
	w := &walk{variant: v, node: GP64(), version: GP64(), stale: GP64()}
	MOVL(field(t, "Tree_root"), slot.As32())
	TESTL(slot.As32(), slot.As32())
	JZ(v.label("no_root"))
	w.locate(slot, w.node)
	MOVQ(at(w.node, 0), w.version)
	ORQ(U8(page.Stale), w.version)
	MOVL(field(t, "Tree_root"), w.stale.As32())
	XORL(slot.As32(), w.stale.As32())
	w.level = byteAt(w.node, page.LevelAt)
	ANDL(U8(page.MaxLevels-1), w.level.As32())
	w.record("root", func(p, step reg.GPVirtual) {
		MOVQ(w.level, field(p, "path_top"))
		w.recordNode(step, slot)
	})
	return w
}

// locate is arena.Table.At. A slot out of range ends the descent.
func (w *walk) locate(slot, node reg.GPVirtual) {
	table := copyOf(field(param("t"), "Tree_table"))
	CMPL(slot.As32(), at(table, int(unsafe.Offsetof(arena.Table{}.Slots))))
	JAE(w.label("no_root"))
	chunk, chunks := GP64(), copyOf(at(table, int(unsafe.Offsetof(arena.Table{}.Chunks))))
	MOVL(slot.As32(), chunk.As32())
	SHRL(U8(arena.ChunkShift), chunk.As32())
	MOVL(slot.As32(), node.As32())
	ANDL(U32(1<<arena.ChunkShift-1), node.As32())
	SHLL(U8(bits.TrailingZeros(page.Size)), node.As32())
	ADDQ(indexed(chunks, chunk, 8, 0), node)
}

// record runs store, with the path and this level's step, unless the path is nil.
func (w *walk) record(name string, store func(p, step reg.GPVirtual)) {
	p, step := param("p"), GP64()
	TESTQ(p, p)
	JZ(w.label(name + "_recorded"))
	LEAQ(indexed(w.level, w.level, 2, 0), step)
	LEAQ(Mem{Symbol: Symbol{Name: "path_steps"}, Base: p, Index: step, Scale: 8}, step)
	store(p, step)
	mark(w.label(name + "_recorded"))
}

func (w *walk) recordNode(step, slot reg.GPVirtual) {
	MOVQ(w.node, field(step, "step_node"))
	MOVQ(w.version, field(step, "step_version"))
	MOVL(slot.As32(), field(step, "step_slot"))
}

// follow moves to the child in slot, reached by edge index.
func (w *walk) follow(slot, index reg.GPVirtual) {
	child := GP64()
	w.locate(slot, child)
	DECL(w.level.As32())
	version := copyOf(at(child, 0))
	XORQ(at(w.node, 0), w.version)
	ORQ(w.version, w.stale)
	ORQ(U8(page.Stale), version)
	MOVQ(version, w.version)
	MOVQ(child, w.node)
	// The search loads the first half of the slot, and will need some of the
	// second. Nodes higher up are in the cache already.
	CMPL(w.level.As32(), U8(1))
	JA(w.label("cached"))
	for line := page.Size / 2; line < page.Size; line += 64 {
		PREFETCHT0(at(child, line))
	}
	mark(w.label("cached"))
	w.record("child", func(_, step reg.GPVirtual) {
		MOVL(index.As32(), field(step, "step_index").Offset(stepSize))
		w.recordNode(step, slot)
	})
}

// finish returns the leaf, and emits the exit of a descent that has no node.
func (w *walk) finish(index, found reg.GPVirtual) {
	stale := constant(int64(page.Stale))
	TESTQ(w.stale, w.stale)
	CMOVQNE(stale, w.version)
	Store(w.node, Return("leaf"))
	Store(w.version, Return("version"))
	Store(index, Return("index"))
	Store(found.As8(), Return("found"))
	leave()

	mark(w.label("no_root"))
	blank, none, p := GP64(), zero(), param("p")
	LEAQ(Mem{Symbol: Symbol{Name: "·blank"}, Base: reg.StaticBase}, blank)
	Store(blank, Return("leaf"))
	Store(constant(int64(page.Stale)), Return("version"))
	Store(none, Return("index"))
	Store(none.As8(), Return("found"))
	TESTQ(p, p)
	JZ(w.label("no_path"))
	MOVQ(none, field(p, "path_top"))
	MOVQ(blank, field(p, "path_steps+step_node"))
	mark(w.label("no_path"))
	leave()
}
