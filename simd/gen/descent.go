package main

import (
	"math"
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
	place       = "leaf uintptr, version uint64, index int, found bool"
	headerLanes = page.HeaderSize / 8
	stepSize    = 3 * 8 // descend_amd64.go pins it
)

// descent emits the kernels of internal/tree. Those that search only read, and
// whatever the slots hold they stay within one slot past a node.
//
// On a large tree the time goes in waiting for the leaf, and the processor starts
// on the next operation meanwhile only if this one is short. So each kernel has a
// body for each case, without the instructions that the case does not need.
func descent() {
	ConstraintExpr("!purego,!yields")
	laneMasks = emitLaneMasks()
	emitLaneNumbers()
	emitSummaryMasks()
	emitRamp()
	kernels := func() Mem { return field(param("t"), "Tree_kernels") }

	TEXT("findWord", NOSPLIT, "func(t uintptr, word int64, p uintptr) ("+place+")")
	variants(kernels(), "findWordGo", func(v variant) {
		v.eachSharing(func(w *walk) {
			traced := *w
			traced.name, traced.traced = w.name+"_traced", true
			CMPQ(param("p"), U8(0))
			JNE(traced.label("start"))
			w.findWord()
			mark(traced.label("start"))
			traced.findWord()
		})
	})

	TEXT("findWords", NOSPLIT, "func(t uintptr, lanes []byte)")
	variants(kernels(), "findManyGo", variant.findWords)

	TEXT("getPair", NOSPLIT, "func(t uintptr, word int64) (value uint64, found, valid bool)")
	t := param("t")
	variants(field(t, "Tree_kernels"), "getPairGo", func(v variant) { v.eachSharingOf(t, (*walk).getPair) })

	TEXT("putPair", NOSPLIT, "func(t uintptr, word int64, value uint64) (done bool)")
	variants(kernels(), "putPairGo", variant.putPair)

	TEXT("deletePair", NOSPLIT, "func(t uintptr, word int64) (existed, done bool)")
	variants(kernels(), "deletePairGo", variant.deletePair)

	TEXT("popPair", NOSPLIT, "func(t uintptr, last bool) (word int64, value uint64, done bool)")
	variants(kernels(), "popPairGo", variant.popPair)

	TEXT("findBytesSIMD", NOSPLIT, "func(t uintptr, key []byte, p uintptr) ("+place+")")
	eitherVariant(func(v variant) { v.eachSharing((*walk).findBytes) })

	TEXT("putCell", NOSPLIT, "func(t uintptr, key, value []byte, p uintptr) ("+place+", done bool)")
	eitherVariant(variant.putCell)

	TEXT("deleteCell", NOSPLIT, "func(t uintptr, key []byte, p uintptr) ("+place+", done bool)")
	eitherVariant(variant.deleteCell)
}

// eitherVariant is variants for a kernel that is called only with SIMD.
func eitherVariant(body func(variant)) {
	CMPB(field(param("t"), "Tree_kernels"), U8(simd.AVX512))
	JNE(LabelRef("narrow"))
	body(variant(simd.AVX512))
	Label("narrow")
	body(variant(simd.AVX2))
}

// field addresses a struct's field by its name in go_asm.h.
func field(base reg.Register, name string) Mem { return Mem{Symbol: Symbol{Name: name}, Base: base} }

func byteAt(base reg.Register, offset uintptr) reg.GPVirtual {
	r := GP64()
	MOVBQZX(at(base, int(offset)), r)
	return r
}

// A walk is one body of a descent.
type walk struct {
	variant
	name    string
	step    string // keeps apart the labels of a step that is emitted more than once
	checked bool   // writers may race it, so it couples versions
	traced  bool   // it fills in the path, if there is one

	node, version, level reg.GPVirtual
	t                    reg.GPVirtual // nil unless the kernel keeps it, and notes no path
	chunks, slots        reg.GPVirtual // of the arena's table, where registers can be spared
}

func (w *walk) label(name string) LabelRef { return w.variant.label(w.name + "_" + name) }

// eachSharing emits body for shared trees, and for those that nobody changes meanwhile.
func (v variant) eachSharing(body func(*walk)) { v.eachSharingOf(nil, body) }

// eachSharingOf is eachSharing for a kernel that can spare the tree a register.
func (v variant) eachSharingOf(t reg.GPVirtual, body func(*walk)) {
	alone := &walk{variant: v, name: "alone", t: t}
	CMPB(field(alone.tree(), "Tree_shared"), U8(0))
	JNE(v.label("shared"))
	body(alone)
	mark(v.label("shared"))
	body(&walk{variant: v, name: "shared", checked: true, t: t})
}

func (w *walk) tree() reg.GPVirtual {
	if w.t != nil {
		return w.t
	}
	return param("t")
}

func loadTable(t reg.GPVirtual) (chunks, slots reg.GPVirtual) {
	table, slots := copyOf(field(t, "Tree_table")), GP64()
	MOVL(at(table, int(unsafe.Offsetof(arena.Table{}.Slots))), slots.As32())
	return copyOf(at(table, int(unsafe.Offsetof(arena.Table{}.Chunks)))), slots
}

// start arrives at the root, and with keepTable holds the table in registers.
func (w *walk) start(keepTable bool) {
	t, slot := w.tree(), GP64()
	w.node, w.version = GP64(), GP64()
	MOVL(field(t, "Tree_root"), slot.As32())
	TESTL(slot.As32(), slot.As32())
	JZ(w.label("lost"))
	if keepTable {
		w.chunks, w.slots = loadTable(t)
	}
	w.locate(slot, w.node)
	if w.checked {
		w.readVersion(w.node, w.version)
		CMPL(field(t, "Tree_root"), slot.As32())
		JNE(w.label("lost"))
	}
	w.level = byteAt(w.node, page.LevelAt) // only now is it sure to be a root's
	if w.t == nil {                        // else it indexes nothing
		ANDL(U8(page.MaxLevels-1), w.level.As32())
	}
	w.record("root", slot, func(p, _ reg.GPVirtual) { MOVQ(w.level, field(p, "path_top")) })
}

func (w *walk) readVersion(node, version reg.GPVirtual) {
	MOVQ(at(node, 0), version)
	ORQ(U8(page.Stale), version)
}

// locate is arena.Table.At, but a slot out of range ends the descent.
func (w *walk) locate(slot, node reg.GPVirtual) {
	chunks, slots := w.chunks, w.slots
	if chunks == nil {
		chunks, slots = loadTable(w.tree())
	}
	CMPL(slot.As32(), slots.As32())
	JAE(w.label("lost"))
	chunk := GP64()
	const places = 1<<arena.ChunkShift - 1
	// These are half the instructions and take longer, which suits only a lookup. They
	// take far longer on some processors without AVX-512.
	if w.wide() && w.t != nil {
		PEXTL(inMemory(math.MaxUint32&^places), slot.As32(), chunk.As32())
		PDEPL(inMemory(places*page.Size), slot.As32(), node.As32())
	} else {
		MOVL(slot.As32(), chunk.As32())
		SHRL(U8(arena.ChunkShift), chunk.As32())
		RORXL(U8(32-bits.TrailingZeros(page.Size)), slot.As32(), node.As32())
		ANDL(U32(places*page.Size), node.As32())
	}
	ADDQ(indexed(chunks, chunk, 8, 0), node)
}

// record fills in this level's step, and lets also store more.
func (w *walk) record(name string, slot reg.GPVirtual, also func(p, step reg.GPVirtual)) {
	if !w.traced {
		return
	}
	p, step := param("p"), GP64()
	TESTQ(p, p)
	JZ(w.label(name + w.step + "_recorded"))
	LEAQ(indexed(w.level, w.level, 2, 0), step)
	LEAQ(Mem{Symbol: Symbol{Name: "path_steps"}, Base: p, Index: step, Scale: 8}, step)
	if !w.checked {
		w.readVersion(w.node, w.version)
	}
	MOVQ(w.node, field(step, "step_node"))
	MOVQ(w.version, field(step, "step_version"))
	MOVL(slot.As32(), field(step, "step_slot"))
	also(p, step)
	mark(w.label(name + w.step + "_recorded"))
}

func prefetchBytes(node reg.GPVirtual, from, to int) {
	for line := from &^ 63; line < to; line += 64 {
		PREFETCHT0(at(node, line))
	}
}

// follow moves to the child in slot, reached by edge index, less an excess.
func (w *walk) follow(slot, index reg.GPVirtual, excess int) {
	if w.checked {
		child, version := GP64(), GP64()
		w.locate(slot, child)
		w.readVersion(child, version)
		CMPQ(at(w.node, 0), w.version)
		JNE(w.label("lost"))
		MOVQ(version, w.version)
		MOVQ(child, w.node)
	} else {
		w.locate(slot, w.node)
	}
	DECL(w.level.As32())
	w.record("child", slot, func(_, step reg.GPVirtual) {
		LEAL(at(index, -excess), slot.As32())
		MOVL(slot.As32(), field(step, "step_index").Offset(stepSize))
	})
}

// finish returns the leaf, and emits the exit of a descent that has no node or
// has been overtaken by a writer.
func (w *walk) finish(index, found reg.GPVirtual) {
	if !w.checked {
		w.readVersion(w.node, w.version)
	}
	Store(w.node, Return("leaf"))
	Store(w.version, Return("version"))
	Store(index, Return("index"))
	Store(found.As8(), Return("found"))
	leave()

	mark(w.label("lost"))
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
