package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// shifts emits Insert and Remove. They touch the same vectors whatever the lane:
// it comes from a search that is usually still waiting for memory, and a branch
// on it would stall all that follows. Columns longer than one mask go to the twins.
func shifts() {
	emitLaneNumbers()

	TEXT("insert", NOSPLIT, "func(c uintptr, count, lane int, x uint16)")
	onlyShort("count", "insertGo")
	variants(active, "insertGo", func(v variant) {
		v.insertLane(param("c"), param("count"), param("lane"), param("x"))
		leave()
	})

	TEXT("remove", NOSPLIT, "func(c uintptr, last, lane int, mask uint16)")
	onlyShort("last", "removeGo")
	variants(active, "removeGo", func(v variant) {
		v.removeLane(param("c"), param("last"), param("lane"), param("mask"))
		leave()
	})
}

// laneNumbers holds each lane's own number.
var laneNumbers Mem

func emitLaneNumbers() {
	laneNumbers = GLOBL("laneNumbers", RODATA|NOPTR)
	for i := range blockLanes {
		DATA(2*i, U16(i))
	}
}

func (v variant) insertLane(column, count, lane, x reg.GPVirtual) {
	end := GP64()
	LEAQ(at(count, 1), end)
	v.shift(column, lane, end, -2, nil)
	MOVW(x.As16(), indexed(column, lane, 2, lanesAt))
}

func (v variant) removeLane(column, last, lane, mask reg.GPVirtual) {
	change := GP64()
	MOVWQZX(indexed(column, lane, 2, lanesAt), change)
	ANDL(mask.As32(), change.As32())
	XORL(last.As32(), change.As32())
	masks, lasts, changes := v.broadcast16(mask), v.broadcast16(last), v.broadcast16(change)
	v.shift(column, lane, last, +2, func(lanes reg.VecVirtual) {
		if v.wide() {
			differs, isLast := ZMM(), K()
			VPXORD(lanes, lasts, differs)
			VPTESTNMW(differs, masks, isLast)
			VMOVDQU16_Z(changes, isLast, differs)
			VPXORD(differs, lanes, lanes)
			return
		}
		isLast := YMM()
		VPAND(lanes, masks, isLast)
		VPCMPEQW(isLast, lasts, isLast)
		VPAND(isLast, changes, isLast)
		VPXOR(isLast, lanes, lanes)
	})
}

// lanesAt is the offset of simd.Column's lanes.
const lanesAt = 2

func onlyShort(count, twin string) {
	CMPQ(param(count), U8(blockLanes))
	JB(LabelRef("short"))
	tailCall(twin)
	Label("short")
}

// broadcast16 fills a vector with the low 16 bits of x.
func (v variant) broadcast16(x reg.GPVirtual) reg.VecVirtual {
	if v.wide() {
		z := ZMM()
		VPBROADCASTW(x.As32(), z)
		return z
	}
	y := YMM()
	VMOVD(x.As32(), y.AsX())
	VPBROADCASTW(y.AsX(), y)
	return y
}

// shift replaces each lane from lane up to end with the one at a distance in
// bytes. If edit is not nil, it may then change any lane below end.
func (v variant) shift(column, lane, end reg.GPVirtual, distance int, edit func(reg.VecVirtual)) {
	var stores []func() // after every load, since they overlap
	if v.wide() {
		moving, stored := constant(-1), constant(-1)
		SHLXQ(lane, moving, moving)
		if edit == nil {
			stored = moving
		}
		BZHIQ(end, stored, stored)
		for i := range 2 {
			here, lanes := at(column, lanesAt+64*i), ZMM()
			half := func(bits reg.GPVirtual) reg.OpmaskVirtual {
				mask, low := K(), copyOf(bits)
				if i > 0 {
					SHRQ(U8(32), low)
				}
				KMOVD(low.As32(), mask)
				return mask
			}
			if edit == nil {
				VMOVDQU16(here.Offset(distance), lanes)
			} else {
				VMOVDQU16(here, lanes)
				VMOVDQU16(here.Offset(distance), half(moving), lanes)
				edit(lanes)
			}
			stores = append(stores, func() { VMOVDQU16(lanes, half(stored), here) })
		}
	} else {
		from, to := v.broadcast16(lane), v.broadcast16(end)
		for i := range 4 {
			here, lanes, old, mask := at(column, lanesAt+32*i), YMM(), YMM(), YMM()
			VMOVDQU(here, old)
			VMOVDQU(here.Offset(distance), lanes)
			VPCMPGTW(laneNumbers.Offset(32*i), from, mask)
			VPBLENDVB(mask, old, lanes, lanes)
			if edit != nil {
				edit(lanes)
			}
			VPCMPGTW(laneNumbers.Offset(32*i), to, mask)
			VPBLENDVB(mask, lanes, old, lanes)
			stores = append(stores, func() { VMOVDQU(lanes, here) })
		}
	}
	for _, store := range stores {
		store()
	}
}
