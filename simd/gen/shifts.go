package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/simd"
)

// shifts emits Insert and Remove. They touch the same vectors whatever the lane:
// it comes from a search that is usually still waiting for memory, and a branch
// on it would stall all that follows.
func shifts() {
	emitLaneNumbers()

	TEXT("insert", NOSPLIT, "func(c uintptr, count, lane int, x uint16)")
	variants(active, "insertGo", func(v variant) {
		v.eachLength("count", func(lanes int) { v.insertLane(param("c"), lanes, param("count"), param("lane"), param("x")) })
	})

	TEXT("remove", NOSPLIT, "func(c uintptr, last, lane int, mask uint16)")
	variants(active, "removeGo", func(v variant) {
		v.eachLength("last", func(lanes int) { v.removeLane(param("c"), lanes, param("last"), param("lane"), param("mask")) })
	})
}

const columnLanes = len(simd.Column{}.Lanes)

// eachLength emits body for a column that is short, and for any other.
func (v variant) eachLength(count string, body func(lanes int)) {
	CMPQ(param(count), U8(blockLanes))
	JAE(v.label("long"))
	body(blockLanes)
	leave()
	mark(v.label("long"))
	body(columnLanes)
	leave()
}

// laneNumbers holds each lane's own number.
var laneNumbers Mem

func emitLaneNumbers() {
	laneNumbers = GLOBL("laneNumbers", RODATA|NOPTR)
	for i := range columnLanes {
		DATA(2*i, U16(i))
	}
}

func (v variant) insertLane(column reg.GPVirtual, lanes int, count, lane, x reg.GPVirtual) {
	end := GP64()
	LEAQ(at(count, 1), end)
	v.shift(column, lanes, lane, end, -2, nil)
	MOVW(x.As16(), indexed(column, lane, 2, lanesAt))
}

func (v variant) removeLane(column reg.GPVirtual, lanes int, last, lane, mask reg.GPVirtual) {
	change := GP64()
	MOVWQZX(indexed(column, lane, 2, lanesAt), change)
	ANDL(mask.As32(), change.As32())
	XORL(last.As32(), change.As32())
	masks, lasts, changes := v.broadcast16(mask), v.broadcast16(last), v.broadcast16(change)
	v.shift(column, lanes, lane, last, +2, func(lanes reg.VecVirtual) {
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
func (v variant) shift(column reg.GPVirtual, length int, lane, end reg.GPVirtual, distance int, edit func(reg.VecVirtual)) {
	var stores []func() // after every load, since they overlap
	if v.wide() {
		var moving, stored reg.GPVirtual
		for i := range length / 32 {
			if i == 0 {
				moving, stored = laneRange(lane, end, edit != nil)
			} else if 32*i == blockLanes {
				moving, stored = laneRange(beyond(lane, blockLanes), beyond(end, blockLanes), edit != nil)
			}
			here, lanes, stored := at(column, lanesAt+64*i), ZMM(), stored
			half := func(bits reg.GPVirtual) reg.OpmaskVirtual {
				mask, low := K(), copyOf(bits)
				if i%2 > 0 {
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
		for i := range length / 16 {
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

// laneRange returns a bit for each lane from one on, and for those to store: up to end,
// and from the first if all may change.
func laneRange(lane, end reg.GPVirtual, all bool) (moving, stored reg.GPVirtual) {
	ones, moving, stored := constant(-1), GP64(), GP64()
	BZHIQ(lane, ones, moving)
	NOTQ(moving)
	if !all {
		ones = moving
	}
	BZHIQ(end, ones, stored)
	return moving, stored
}
