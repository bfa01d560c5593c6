package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// laneMasks holds, for each count of entries, which bits of the AVX2 comparison
// stand for those entries.
var laneMasks Mem

func emitLaneMasks() Mem {
	masks, mask := GLOBL("laneMasks", RODATA|NOPTR), uint64(0)
	for count := range 64 {
		DATA(8*count, U64(mask))
		// Packing works within the halves of a register, so the first two lanes
		// of eight vectors come out together, and then their last two.
		if lane := count + headerLanes; lane < 64 {
			vector := lane / 4
			mask |= 1 << (vector/8*32 + lane%4/2*16 + vector%8*2 + lane%2)
		}
	}
	return masks
}

// rankNode counts, of the count words that follow a header at base, those that
// are below the target, or with orEqual not above it.
func (v variant) rankNode(base, count reg.GPVirtual, target reg.VecVirtual, orEqual bool) reg.GPVirtual {
	if v.wide() {
		const greater, notLess = 6, 5
		predicate := U8(greater)
		if orEqual {
			predicate = notLess
		}
		bits := joinMasks(func(i int) reg.OpmaskVirtual {
			mask := K()
			VPCMPQ(predicate, at(base, 64*i), target, mask)
			return mask
		})
		SHRQ(U8(headerLanes), bits)
		BZHIQ(count, bits, bits)
		POPCNTQ(bits, bits)
		return bits
	}
	var pack func(first, n int) reg.VecVirtual
	pack = func(first, n int) reg.VecVirtual {
		y := YMM()
		switch {
		case n == 1 && orEqual:
			VMOVDQU(at(base, 32*first), y)
			VPCMPGTQ(target, y, y)
		case n == 1:
			VPCMPGTQ(at(base, 32*first), target, y)
		default:
			low, high, narrow := pack(first, n/2), pack(first+n/2, n/2), VPACKSSDW
			if n == 8 {
				narrow = VPACKSSWB
			}
			narrow(high, low, y)
		}
		return y
	}
	bits, high := GP64(), GP64()
	VPMOVMSKB(pack(0, 8), bits.As32())
	VPMOVMSKB(pack(8, 8), high.As32())
	SHLQ(U8(32), high)
	ORQ(high, bits)
	masks := GP64()
	LEAQ(laneMasks, masks)
	MOVL(count.As32(), high.As32())
	ANDL(U8(63), high.As32())
	if orEqual {
		ANDNQ(indexed(masks, high, 8, 0), bits, bits)
	} else {
		ANDQ(indexed(masks, high, 8, 0), bits)
	}
	POPCNTQ(bits, bits)
	return bits
}
