package main

//go:generate go run -tags purego . -kernels unpack -out ../../internal/packfile/unpack_amd64.s

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { outputs["unpack"] = packedRuns }

// packedRuns emits the kernels that decode a run of a packed leaf. They are bound
// by their stores, so AVX2 serves both levels.
func packedRuns() {
	ConstraintExpr("!purego")
	places := GLOBL("places", RODATA|NOPTR)
	for i := range keyVectors * 4 {
		DATA(8*i, U64(0x0706050403020100+uint64(i)*0x0808080808080808))
	}
	TEXT("widenSum", NOSPLIT, "func(dst uintptr, count int, s uintptr)")
	widenSum()
	TEXT("buildFrontKeys", NOSPLIT, "func(keys uintptr, keyEnds []int, r uintptr) int")
	buildFrontKeys(places)
}

func widenSum() {
	dst, count, s := param("dst"), param("count"), param("s")
	base := YMM()
	VPBROADCASTQ(field(s, "sum_base"), base)
	high, low := narrowFours(addressOf(field(s, "sum_high"))), narrowFours(addressOf(field(s, "sum_low")))
	Label("four")
	numbers := high()
	VPADDQ(base, numbers, numbers)
	VPADDQ(low(), numbers, numbers)
	VMOVDQU(numbers, at(dst, 0))
	ADDQ(U8(32), dst)
	SUBQ(U8(4), count)
	JG(LabelRef("four"))
	leave()
}

// narrowFours returns what emits the load of a narrowReader's next four elements.
// Each half of the vector is loaded from the lower of two, and shuffled.
func narrowFours(reader reg.GPVirtual) (next func() reg.VecVirtual) {
	from, stride := copyOf(field(reader, "narrowReader_first")), copyOf(field(reader, "narrowReader_stride"))
	back := zero()
	TESTQ(stride, stride)
	CMOVQLT(stride, back)
	ADDQ(back, from)

	// The shuffle gives zeros for the bytes outside the mask.
	outside := copyOf(field(reader, "narrowReader_mask"))
	NOTQ(outside)
	shuffle, shift := YMM(), YMM()
	for i, offset := range []reg.GPVirtual{zero(), copyOf(stride)} {
		SUBQ(back, offset)
		IMULQ(constant(0x0101010101010101), offset)
		ADDQ(constant(0x0706050403020100), offset)
		ORQ(outside, offset)
		if i == 0 {
			VMOVQ(offset, shuffle.AsX())
		} else {
			VPINSRQ(U8(1), offset, shuffle.AsX(), shuffle.AsX())
		}
	}
	VINSERTI128(U8(1), shuffle.AsX(), shuffle, shuffle)
	VPBROADCASTQ(field(reader, "narrowReader_shift"), shift)
	return func() reg.VecVirtual {
		four := YMM()
		VMOVDQU(at(from, 0), four.AsX())
		VINSERTI128(U8(1), indexed(from, stride, 2, 0), four, four)
		LEAQ(indexed(from, stride, 4, 0), from)
		VPSHUFB(shuffle, four, four)
		VPSLLVQ(shift, four, four)
		return four
	}
}

// keyVectors hold the key that buildFrontKeys has built last.
const keyVectors = 4

// buildFrontKeys takes a table in which each byte is its own place.
func buildFrontKeys(places Mem) {
	keys, r := param("keys"), param("r")
	keyEnds, count := Load(Param("keyEnds").Base(), GP64()), Load(Param("keyEnds").Len(), GP64())
	codes, restEnds := copyOf(field(r, "frontRun_codes")), copyOf(field(r, "frontRun_restEnds"))
	endBits, restStart := bitsIn(copyOf(field(r, "frontRun_endWidth"))), GP64()
	BZHIQ(endBits, at(restEnds, 0), restStart)
	end, done := copyOf(at(keyEnds, 0)), constant(1)
	var key, place [keyVectors]reg.VecVirtual
	for i := range key {
		key[i], place[i] = YMM(), YMM()
		VMOVDQU(at(keys, 32*i), key[i])
		VMOVDQU(places.Offset(32*i), place[i])
	}

	// These bounds also hold the loads in if the file turns to zeros.
	Label("key")
	shared, length := copyOf(field(r, "frontRun_top")), GP64()
	SUBQ(loadByte(indexed(codes, done, 2, 1)), shared)
	CMPQ(shared, U8(32*keyVectors-1))
	JA(LabelRef("stop"))
	rest := copyOf(restStart)
	ADDQ(field(r, "frontRun_endWidth"), restEnds)
	BZHIQ(endBits, at(restEnds, 0), restStart)
	MOVQ(restStart, length)
	SUBQ(rest, length)
	JB(LabelRef("stop"))
	LEAQ(indexed(length, shared, 1, 1), length)
	CMPQ(length, U32(32*keyVectors))
	JA(LabelRef("stop"))
	ADDQ(field(r, "frontRun_rests"), rest)
	SUBQ(shared, rest)

	boundary, next := YMM(), YMM()
	VMOVD(shared.As32(), boundary.AsX())
	VPBROADCASTB(boundary.AsX(), boundary)
	VPBROADCASTB(indexed(codes, done, 2, 0), next)
	for i := range key {
		chosen := YMM()
		VPCMPGTB(boundary, place[i], chosen)
		VPBLENDVB(chosen, at(rest, 32*i-1), key[i], key[i])
		VPCMPEQB(boundary, place[i], chosen)
		VPBLENDVB(chosen, next, key[i], key[i])
		VMOVDQU(key[i], indexed(keys, end, 1, 32*i))
	}
	ADDQ(length, end)
	MOVQ(end, indexed(keyEnds, done, 8, 0))
	INCQ(done)
	CMPQ(done, count)
	JB(LabelRef("key"))

	Label("stop")
	Store(done, ReturnIndex(0))
	leave()
}
