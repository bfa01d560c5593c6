package main

//go:generate go run -tags purego . -kernels narrow -out ../narrow_amd64.s

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { outputs["narrow"] = narrow }

// narrow emits package simd's kernel for columns of 16-bit numbers.
func narrow() {
	ConstraintExpr("!purego")
	TEXT("firstAtLeast", NOSPLIT, "func(column uintptr, from, to int, x uint16) int")
	variants(active, "firstAtLeastGo", func(v variant) {
		lanes := v.compareNarrow(at(param("column"), 0), 2, param("x"), atLeast)
		skipped, to := GP64(), param("to")
		BZHIQ(param("from"), lanes, skipped)
		XORQ(skipped, lanes)
		TZCNTQ(lanes, lanes)
		CMPQ(lanes, to)
		CMOVQLT(lanes, to)
		Store(to, ReturnIndex(0))
		leave()
	})
}

// A relation is a predicate of VPCMPU, with x on its left.
type relation uint8

const (
	atLeast relation = 2 // x <= lane
	atMost  relation = 5 // x >= lane
)

// compareNarrow returns a bit for each of 64 unsigned lanes, of 1 or 2 bytes,
// that stands in the relation to x.
func (v variant) compareNarrow(column Mem, width int, x reg.GPVirtual, r relation) reg.GPVirtual {
	lanes := GP64()
	if v.wide() {
		target, low, high := ZMM(), K(), K()
		if width == 1 {
			VPBROADCASTB(x.As32(), target)
			VPCMPUB(U8(r), column, target, low)
		} else {
			VPBROADCASTW(x.As32(), target)
			VPCMPUW(U8(r), column, target, low)
			VPCMPUW(U8(r), column.Offset(64), target, high)
			KUNPCKDQ(low, high, low)
		}
		KMOVQ(low, lanes)
		return lanes
	}

	// AVX2 has no unsigned compare, so ask whether x is the extreme of the two.
	broadcast, equal := VPBROADCASTB, VPCMPEQB
	extreme := map[relation]func(...Op){atLeast: VPMINUB, atMost: VPMAXUB}[r]
	if width == 2 {
		broadcast, equal = VPBROADCASTW, VPCMPEQW
		extreme = map[relation]func(...Op){atLeast: VPMINUW, atMost: VPMAXUW}[r]
	}
	target := YMM()
	VMOVD(x.As32(), target.AsX())
	broadcast(target.AsX(), target)
	compare := func(vector int) reg.VecVirtual {
		y := YMM()
		extreme(column.Offset(32*vector), target, y)
		equal(y, target, y)
		return y
	}
	high := GP64()
	for half, bits := range []reg.GPVirtual{lanes, high} {
		y := compare(half * width)
		if width == 2 {
			VPACKSSWB(compare(half*width+1), y, y)
			VPERMQ(U8(0b11_01_10_00), y, y)
		}
		VPMOVMSKB(y, bits.As32())
	}
	SHLQ(U8(32), high)
	ORQ(high, lanes)
	return lanes
}
