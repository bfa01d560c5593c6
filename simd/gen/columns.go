package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blockLanes is how many elements one mask covers.
const blockLanes = 64

// columns emits the kernels of package simd.
func columns() {
	ConstraintExpr("!purego")

	TEXT("rank", NOSPLIT, "func(column []int64, x int64) int")
	variants(active, "rankGo", variant.rank)

	shifts()

	TEXT("prefetch", NOSPLIT, "func(p uintptr, lines int)")
	p, lines := param("p"), param("lines")
	Label("line")
	PREFETCHT0(at(p, 0))
	ADDQ(U8(64), p)
	DECQ(lines)
	JG(LabelRef("line"))
	RET()
}

func (v variant) rank() {
	next, left, x, count := GP64(), GP64(), param("x"), zero()
	Load(Param("column").Base(), next)
	Load(Param("column").Len(), left)
	target := v.broadcast(x)
	if v.wide() {
		v.rankMasked(next, left, count, target)
	} else {
		v.rankInFours(next, left, count, x, target)
	}
	Store(count, ReturnIndex(0))
	leave()
}

// rankMasked takes 64 elements a round, masking the loads past the end, so
// that a column's length does not decide a branch.
func (v variant) rankMasked(next, left, count reg.GPVirtual, target reg.VecVirtual) {
	mark(v.label("round"))
	lanes, valid := constant(blockLanes), constant(-1)
	CMPQ(left, lanes)
	CMOVQLT(left, lanes)
	BZHIQ(lanes, valid, valid)
	all := K()
	KMOVQ(valid, all)
	bits := joinMasks(func(i int) reg.OpmaskVirtual {
		loaded, below := K(), K()
		KSHIFTRQ(U8(8*i), all, loaded)
		VPCMPGTQ(at(next, 64*i), target, loaded, below)
		return below
	})
	POPCNTQ(bits, bits)
	ADDQ(bits, count)
	ADDQ(U32(8*blockLanes), next)
	SUBQ(U8(blockLanes), left)
	JG(v.label("round"))
}

// joinMasks gathers eight masks of eight lanes into one register.
func joinMasks(mask func(i int) reg.OpmaskVirtual) reg.GPVirtual {
	var join func(first, n int) reg.OpmaskVirtual
	join = func(first, n int) reg.OpmaskVirtual {
		if n == 1 {
			return mask(first)
		}
		low, high := join(first, n/2), join(first+n/2, n/2)
		map[int]func(k, k1, k2 Op){2: KUNPCKBW, 4: KUNPCKWD, 8: KUNPCKDQ}[n](low, high, low)
		return low
	}
	bits := GP64()
	KMOVQ(join(0, 8), bits)
	return bits
}

func (v variant) rankInFours(next, left, count, x reg.GPVirtual, target reg.VecVirtual) {
	sums, below := YMM(), YMM()
	VPXOR(sums, sums, sums)
	for _, stage := range []struct {
		name    string
		vectors int
	}{{"sixteen", 4}, {"four", 1}} {
		mark(v.label(stage.name))
		CMPQ(left, U8(4*stage.vectors))
		JL(v.label(stage.name + "_done"))
		for i := range stage.vectors {
			VPCMPGTQ(at(next, 32*i), target, below)
			VPSUBQ(below, sums, sums)
		}
		ADDQ(U32(32*stage.vectors), next)
		SUBQ(U8(4*stage.vectors), left)
		JMP(v.label(stage.name))
		mark(v.label(stage.name + "_done"))
	}
	VEXTRACTI128(U8(1), sums, below.AsX())
	VPADDQ(below.AsX(), sums.AsX(), sums.AsX())
	VPSHUFD(U8(0b1110), sums.AsX(), below.AsX())
	VPADDQ(below.AsX(), sums.AsX(), sums.AsX())
	VMOVQ(sums.AsX(), count)

	mark(v.label("one"))
	DECQ(left)
	JL(v.label("done"))
	isBelow := zero()
	CMPQ(indexed(next, left, 8, 0), x)
	SETLT(isBelow.As8())
	ADDQ(isBelow, count)
	JMP(v.label("one"))
	mark(v.label("done"))
}
