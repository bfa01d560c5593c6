package main

//go:generate go run -tags purego . -kernels cells -out ../../page/cells_amd64.s

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/page"
	"github.com/offheap-go/bbtree/simd"
)

func init() { outputs["cells"] = cellEdits }

// cellEdits emits the kernels that put an entry into a slotted node and take
// entries out. Five stretches of the node move, each by its own distance. Copying
// them one by one mispredicts every length, so two loops blend them instead.
func cellEdits() {
	ConstraintExpr("!purego")

	emitRamp()

	TEXT("insertCellSIMD", NOSPLIT, "func(n uintptr, i int, summary int64, tail, value []byte, wide bool)")
	e := newCell{paramAt("summary"), paramAt("tail"), paramAt("value")}
	cell := openCell("open", param("n"), param("i"), e)
	CMPB(paramAt("wide"), U8(0))
	JEQ(LabelRef("narrow"))
	variant(simd.AVX512).fillCell("wide", cell, e)
	Label("narrow")
	variant(simd.AVX2).fillCell("narrow", cell, e)

	TEXT("removeCellsSIMD", NOSPLIT, "func(n uintptr, i, j int)")
	removeCells("remove", param("n"), param("i"), param("j"))
}

// ramp is a slot's worth of zeros and then of ones, from which to load a mask for any boundary.
var ramp Mem

func emitRamp() {
	ramp = GLOBL("ramp", RODATA|NOPTR)
	for offset := page.Size; offset < 2*page.Size; offset += 8 {
		DATA(offset, U64(math.MaxUint64))
	}
}

const chunk = 32

// A move makes room at an entry, or closes up there. Positions are those after
// the move, and distances are negative when closing up.
type move struct {
	name        LabelRef
	node, entry reg.GPVirtual
	count       reg.GPVirtual
	entries     reg.GPVirtual // how many more there are
	cellBytes   reg.GPVirtual // and how many more bytes of cells
	seam, end   reg.GPVirtual // where the cells after the entry start, and end
	opening     bool
}

func offsetAt(node, count, i reg.GPVirtual) reg.GPVirtual {
	offset := GP64()
	LEAQ(indexed(node, count, 8, page.HeaderSize), offset)
	MOVWQZX(indexed(offset, i, 2, 0), offset)
	ANDL(U32(page.OffsetMask), offset.As32())
	return offset
}

func difference(a, b Op) reg.GPVirtual {
	r := copyOf(a)
	SUBQ(b, r)
	return r
}

func timesOverhead(entries reg.GPVirtual) reg.GPVirtual {
	r := GP64()
	IMUL3Q(U8(page.EntryOverhead), entries, r)
	return r
}

// rampAt returns an address which, indexed by a position, has bytes that are all
// ones from the boundary on.
func rampAt(boundary reg.GPVirtual) reg.GPVirtual {
	address := addressOf(ramp.Offset(page.Size))
	SUBQ(boundary, address)
	return address
}

func loadChunk(base, x reg.GPVirtual) reg.VecVirtual {
	y := YMM()
	VMOVDQU(indexed(base, x, 1, 0), y)
	return y
}

// prefixAt is where the offsets end.
func (m move) prefixAt() reg.GPVirtual {
	at := timesOverhead(m.count)
	ADDQ(U8(page.HeaderSize+2), at)
	return at
}

// sweep stores each whole chunk from one position up to another, in the order
// that reads every byte before it is overwritten.
func (m move) sweep(name string, from, to reg.GPVirtual, make func(x reg.GPVirtual) reg.VecVirtual) {
	x, last, step, more := copyOf(from), addressOf(at(to, -chunk)), int8(chunk), JLE
	if m.opening {
		x, last, step, more = last, x, -chunk, JGE
	}
	name = string(m.name) + "_" + name
	JMP(LabelRef(name + "_test"))
	Label(name)
	VMOVDQU(make(x), indexed(m.node, x, 1, 0))
	ADDQ(I8(step), x)
	Label(name + "_test")
	CMPQ(x, last)
	more(LabelRef(name))
}

// cells moves the prefix and the cells. Aligned chunks, which are stored faster, come
// whole from one side of the seam. The chunk at the seam and the first are then put right.
// Closing up may leave bytes of the next slot's header in the free space, but none of its entries.
func (m move) cells() {
	near, from, after := timesOverhead(m.entries), m.prefixAt(), rampAt(m.seam)
	nearSource := difference(m.node, near)
	farSource := difference(nearSource, m.cellBytes)
	blend := func(x reg.GPVirtual) reg.VecVirtual {
		y, source := loadChunk(nearSource, x), addressOf(indexed(farSource, x, 1, 0))
		if m.opening {
			CMPQ(source, m.node)
			CMOVQCS(m.node, source) // none of it is needed, and there may be no slot before
		}
		VPBLENDVB(loadChunk(after, x), at(source, 0), y, y)
		return y
	}
	seamAt := addressOf(at(m.seam, -1))
	ANDQ(I8(-chunk), seamAt)
	CMPQ(seamAt, from)
	CMOVQLT(from, seamAt)
	first, seam := blend(from), blend(seamAt)
	m.sweep("cells", roundedUp(from), roundedUp(m.end), func(x reg.GPVirtual) reg.VecVirtual {
		source := copyOf(nearSource)
		CMPQ(x, m.seam)
		CMOVQGE(farSource, source)
		return loadChunk(source, x)
	})
	VMOVDQU(seam, indexed(m.node, seamAt, 1, 0))
	VMOVDQU(first, indexed(m.node, m.prefixAt(), 1, 0))
}

func roundedUp(position reg.GPVirtual) reg.GPVirtual {
	r := addressOf(at(position, chunk-1))
	ANDQ(I8(-chunk), r)
	return r
}

// directory moves the summaries from the entry on, and the offsets, which it also
// adjusts. What lies before them in the first chunk is written back as it was.
func (m move) directory() {
	v := variant(0)
	to, first := m.prefixAt(), addressOf(Mem{Index: m.entry, Scale: 8, Base: zero(), Disp: page.HeaderSize})
	if m.opening {
		ADDQ(U8(8), first)
	}
	from := difference(first, to)
	ANDQ(I8(-chunk), from)
	ADDQ(to, from)
	moving := rampAt(first)
	offsetsAt := addressOf(Mem{Index: m.count, Scale: 8, Base: zero(), Disp: page.HeaderSize})
	offsets, after := rampAt(offsetsAt), rampAt(addressOf(indexed(offsetsAt, m.entry, 2, 2)))
	near := timesOverhead(m.entries)
	nears, extra := v.broadcast16(near), v.broadcast16(m.cellBytes)
	farSource := difference(m.node, near)
	nearSource := addressOf(indexed(farSource, m.entries, 2, 0))
	m.sweep("directory", from, to, func(x reg.GPVirtual) reg.VecVirtual {
		y, isAfter, added, old := loadChunk(nearSource, x), loadChunk(after, x), YMM(), loadChunk(m.node, x)
		VPBLENDVB(isAfter, indexed(farSource, x, 1, 0), y, y)
		VPAND(indexed(offsets, x, 1, 0), nears, added)
		VPAND(isAfter, extra, isAfter)
		VPADDW(added, y, y)
		VPADDW(isAfter, y, y)
		VPBLENDVB(loadChunk(moving, x), y, old, y)
		return y
	})
}

// A newCell is where an entry's summary and its two slices wait, for lack of registers.
type newCell struct{ summary, tail, value Mem }

// openCell inserts an entry before entry i, and returns the address of its cell, unfilled.
func openCell(name LabelRef, node, i reg.GPVirtual, e newCell) reg.GPVirtual {
	count, size := byteAt(node, page.CountAt), lengthOf(e.tail)
	ADDQ(lengthOf(e.value), size)
	seam, end := offsetAt(node, count, i), offsetAt(node, count, count)
	LEAQ(indexed(seam, size, 1, page.EntryOverhead), seam)
	LEAQ(indexed(end, size, 1, page.EntryOverhead), end)
	INCL(count.As32())
	m := move{name, node, i, count, constant(1), size, seam, end, true}
	m.cells()
	cell := difference(seam, size)
	m.directory()
	MOVB(count.As8(), at(node, int(page.CountAt)))
	MOVQ(copyOf(e.summary), indexed(node, i, 8, page.HeaderSize))
	offsets := addressOf(indexed(node, count, 8, page.HeaderSize))
	MOVW(addressOf(indexed(cell, size, 1, 0)).As16(), indexed(offsets, i, 2, 2)) // with no flag
	ADDQ(node, cell)
	return cell
}

func lengthOf(slice Mem) reg.GPVirtual {
	if slice.Symbol.Name != "" {
		slice.Symbol.Name = strings.TrimSuffix(slice.Symbol.Name, "_base") + "_len"
	}
	return copyOf(slice.Offset(8))
}

// fillCell copies the tail and the value, and ends the kernel.
func (v variant) fillCell(name LabelRef, cell reg.GPVirtual, e newCell) {
	length := lengthOf(e.tail)
	next := addressOf(indexed(cell, length, 1, 0))
	v.copyBytes(string(name)+"_tail", cell, copyOf(e.tail), length)
	v.fillValue(name, next, e.value)
}

func (v variant) fillValue(name LabelRef, to reg.GPVirtual, value Mem) {
	length := lengthOf(value)
	TESTQ(length, length) // an empty one may be nil, and a masked load from there takes 140 ns
	JZ(name + "_filled")
	v.copyBytes(string(name)+"_value", to, copyOf(value), length)
	mark(name + "_filled")
	leave()
}

func (v variant) copyBytes(name string, to, from, length reg.GPVirtual) {
	if v.wide() {
		copyMasked(name, to, from, length)
	} else {
		copyInPieces(name, to, from, length)
	}
}

// copyMasked has no branch for up to 64 bytes.
func copyMasked(name string, to, from, length reg.GPVirtual) {
	z, x := ZMM(), zero()
	JMP(LabelRef(name + "_masked_test"))
	Label(name + "_masked")
	VMOVDQU64(indexed(from, x, 1, 0), z)
	VMOVDQU64(z, indexed(to, x, 1, 0))
	ADDQ(U8(64), x)
	SUBQ(U8(64), length)
	Label(name + "_masked_test")
	CMPQ(length, U8(64))
	JHI(LabelRef(name + "_masked"))
	bits, mask := constant(-1), K()
	BZHIQ(length, bits, bits)
	KMOVQ(bits, mask)
	VMOVDQU8_Z(indexed(from, x, 1, 0), mask, z)
	VMOVDQU8(z, mask, indexed(to, x, 1, 0))
}

// copyInPieces uses the widest piece that fits, and ends with one that overlaps.
func copyInPieces(name string, to, from, length reg.GPVirtual) {
	y, r, done := YMM(), GP64(), LabelRef(name+"_copied")
	for _, piece := range []struct {
		label    string
		width    int
		move     func(a, b Op)
		register Op
	}{{"_32", 32, VMOVDQU, y}, {"_8", 8, MOVQ, r}, {"_1", 1, MOVB, r.As8()}} {
		label, x := name+piece.label, zero()
		last := addressOf(at(length, -piece.width))
		TESTQ(last, last)
		JL(LabelRef(label + "_short"))
		Label(label)
		for _, position := range []reg.GPVirtual{x, last} {
			piece.move(indexed(from, position, 1, 0), piece.register)
			piece.move(piece.register, indexed(to, position, 1, 0))
		}
		ADDQ(U8(piece.width), x)
		CMPQ(x, last)
		JL(LabelRef(label))
		JMP(done)
		Label(label + "_short")
		NOP()
	}
	mark(done)
}

// removeCells takes out the entries from i up to j, and ends the kernel.
func removeCells(name LabelRef, node, i, j reg.GPVirtual) {
	count := byteAt(node, page.CountAt)
	seam, end, entries := offsetAt(node, count, i), offsetAt(node, count, count), difference(i, j)
	cellBytes := difference(seam, offsetAt(node, count, j))
	ADDQ(entries, count)
	near := timesOverhead(entries)
	ADDQ(near, seam)
	ADDQ(near, end)
	ADDQ(cellBytes, end)
	m := move{name, node, i, count, entries, cellBytes, seam, end, false}
	m.directory()
	m.cells()
	MOVB(count.As8(), at(node, int(page.CountAt)))
	leave()
}
