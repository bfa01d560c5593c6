package main

//go:generate go run -tags purego . -kernels packed -out ../../internal/packfile/descend_amd64.s

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/simd"
)

func init() { outputs["packed"] = packedDescents }

// packedDescents emits the searches of a packed file from root to leaf. Like
// their twins, they must finish in bounds if the file turns to zeros meanwhile.
func packedDescents() {
	ConstraintExpr("!purego")
	TEXT("descendWords", NOSPLIT, "func(d uintptr, start int, word uint64) (block, payload uintptr, index int, equal bool)")
	packedVariants(variant.descendPackedWords)
	TEXT("descendToBlock", NOSPLIT, "func(d uintptr, word uint64) (block uintptr)")
	packedVariants(func(v variant) {
		Store(v.reachWordLeaf(param("word"), nil), Return("block"))
		leave()
	})
	TEXT("descendToNumber", NOSPLIT, "func(d uintptr, word uint64) (value uint64, found bool)")
	packedVariants(variant.descendToPackedNumber)
	TEXT("descendFront", NOSPLIT, "func(d uintptr, start int, key []byte, matched int) (block, payload uintptr, index, shared int)")
	packedVariants(variant.descendPackedFront)
}

func packedVariants(body func(variant)) {
	narrower := variant(simd.AVX2)
	CMPB(field(param("d"), "descent_kernels"), U8(simd.AVX512))
	JNE(narrower.label("start"))
	body(variant(simd.AVX512))
	mark(narrower.label("start"))
	body(narrower)
}

func loadByte(m Mem) reg.GPVirtual {
	r := GP64()
	MOVBLZX(m, r.As32())
	return r
}

func addressOf(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

func productOf(a, b reg.GPVirtual) reg.GPVirtual {
	r := copyOf(a)
	IMULQ(b, r)
	return r
}

func bitsIn(bytes reg.GPVirtual) reg.GPVirtual {
	r := copyOf(bytes)
	SHLL(U8(3), r.As32())
	return r
}

// narrowAt loads element i of a column of width bytes.
func narrowAt(column, i, width reg.GPVirtual) reg.GPVirtual {
	r := productOf(i, width)
	BZHIQ(bitsIn(width), indexed(column, r, 1, 0), r)
	return r
}

func smallerOf(x reg.GPVirtual, limit int64) reg.GPVirtual {
	r := constant(limit)
	CMPQ(x, r)
	CMOVQCS(x, r)
	return r
}

func resultAt(name string) Mem {
	b, err := Return(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

// evenBytes gathers bytes 0, 2, 4 and 6 of x, in place.
func (v variant) evenBytes(x reg.GPVirtual) {
	if v.wide() {
		PEXTQ(constant(0x00ff00ff00ff00ff), x, x)
		return
	}
	// Some CPUs with AVX2 take hundreds of cycles over PEXT.
	ANDQ(constant(0x00ff00ff00ff00ff), x)
	shifted := copyOf(x)
	SHRQ(U8(8), shifted)
	ORQ(shifted, x)
	MOVWLZX(x.As16(), shifted.As32())
	SHRQ(U8(32), x)
	SHLL(U8(16), x.As32())
	ORQ(shifted, x)
}

// enterChild moves block, a branch of the given level, to its child in a slot.
func (v variant) enterChild(block, children, slot reg.GPVirtual, level Op, next LabelRef) {
	const maxPrefetch = 2048
	width := loadByte(field(block, "const_payloadOffset"))
	pair := narrowAt(children, slot, width)
	distance := copyOf(pair)
	v.evenBytes(distance)
	SUBQ(distance, block)
	CMPQ(width, U8(8))
	JA(v.label("far"))

	mark(v.label("entered"))
	cold := copyOf(field(param("d"), "descent_coldLevels"))
	CMPQ(level, cold)
	JG(next)
	SHRQ(U8(8), pair)
	v.evenBytes(pair)
	end, line := smallerOf(pair, maxPrefetch), copyOf(block)
	LEAQ(indexed(block, end, 1, 63), end)
	mark(v.label("prefetch"))
	for i := range 4 {
		PREFETCHT0(at(line, 64*i))
	}
	ADDQ(U32(4*64), line)
	CMPQ(line, end)
	JB(v.label("prefetch"))
	JMP(next)

	mark(v.label("far")) // 4 GiB or more
	IMULQ(width, slot)
	SUBQ(U8(8), width)
	BZHIQ(bitsIn(width), indexed(children, slot, 1, 8), distance)
	v.evenBytes(distance)
	SHLQ(U8(32), distance)
	SUBQ(distance, block)
	JMP(v.label("entered"))
}

// reachWordLeaf searches the branches, and keeps index unless it is nil. The leaf
// gets its own copy of the search: there heads nearly always tie, and in a
// branch hardly ever.
func (v variant) reachWordLeaf(word, index reg.GPVirtual) (leaf reg.GPVirtual) {
	d := param("d")
	block, level := copyOf(field(d, "descent_root")), copyOf(field(d, "descent_height"))
	mark(v.label("level"))
	DECQ(level)
	JZ(v.label("leaf"))
	v.floorWord("branch", block, word, index, nil, func(children, slot reg.GPVirtual) {
		v.enterChild(block, children, slot, level, v.label("level"))
	})
	mark(v.label("leaf"))
	return block
}

func (v variant) descendPackedWords() {
	word, index := param("word"), param("start")
	leaf, equal := v.reachWordLeaf(word, index), zero()
	v.floorWord("leaf", leaf, word, index, equal, func(columns, _ reg.GPVirtual) {
		Store(leaf, Return("block"))
		Store(columns, Return("payload"))
		Store(index, Return("index"))
		Store(equal.As8(), Return("equal"))
		leave()
	})
}

func (v variant) descendToPackedNumber() {
	word := param("word")
	leaf, equal := v.reachWordLeaf(word, nil), zero()
	v.floorWord("leaf", leaf, word, nil, equal, func(column, slot reg.GPVirtual) {
		Store(equal.As8(), Return("found"))
		TESTB(equal.As8(), equal.As8())
		JZ(v.label("default"))
		CMPB(field(leaf, "const_payloadOffset"), U8(0))
		JE(v.label("default"))
		CMPB(slot.As8(), field(column, "const_columnCountOffset"))
		JAE(v.label("default"))
		width := loadByte(field(column, "const_columnWidthsOffset"))
		baseWidth, base := copyOf(width), GP64()
		SHRL(U8(4), baseWidth.As32())
		ANDL(U8(15), width.As32())
		BZHIQ(bitsIn(baseWidth), field(column, "const_columnHeaderSize"), base)
		value := narrowAt(addressOf(field(column, "const_columnHeaderSize").Idx(baseWidth, 1)), slot, width)
		SHLXQ(loadByte(field(column, "const_columnShiftOffset")), value, value)
		ADDQ(base, value)
		Store(value, Return("value"))
		leave()

		mark(v.label("default"))
		Store(zero(), Return("value"))
		leave()
	})
}

// floorWord is wordBlock.floor. It adds the slot to index and sets equal, where
// they are not nil, and goes on with then, which must not fall through.
func (v variant) floorWord(name string, block, word, index, equal reg.GPVirtual, then func(payload, slot reg.GPVirtual)) {
	label := func(part string) LabelRef { return v.label(name + "_" + part) }
	heads := field(block, "const_wordHeaderSize")
	difference, head, slot, stored, tails := copyOf(word), GP64(), GP64(), GP64(), GP64()
	SUBQ(field(block, "const_baseOffset"), difference)
	SHRXQ(loadByte(field(block, "const_headShiftOffset")), difference, head)
	slots, tailWidth := loadByte(field(block, "const_slotsOffset")), loadByte(field(block, "const_tailWidthOffset"))
	search := func(width int) {
		lanes := v.compareNarrow(heads, width, smallerOf(head, 1<<(8*width)-1), atMost)
		BZHIQ(slots, lanes, lanes)
		SHRQ(U8(1), lanes)
		POPCNTQ(lanes, slot)
		LEAQ(heads.Idx(slots, uint8(width)), tails)
	}
	CMPB(field(block, "const_headWidthOffset"), U8(1))
	JBE(label("narrow"))
	search(2)
	mark(label("load"))
	MOVWLZX(heads.Idx(slot, 2), stored.As32())

	mark(label("compare"))
	CMPQ(stored, head)
	JNE(label("found"))
	tail, wanted := narrowAt(tails, slot, tailWidth), GP64()
	SHLXQ(loadByte(field(block, "const_tailShiftOffset")), tail, tail)
	BZHIQ(loadByte(field(block, "const_headShiftOffset")), difference, wanted)
	CMPQ(tail, wanted)
	JA(label("above"))
	if equal != nil {
		SETEQ(equal.As8())
	}

	mark(label("found"))
	if index != nil {
		SHLQ(U8(6), index)
		ORQ(slot, index)
	}
	IMULQ(slots, tailWidth)
	ADDQ(tailWidth, tails)
	then(tails, slot)

	mark(label("above")) // only heads of two bytes have tails
	DECQ(slot)
	JG(label("load"))
	XORL(slot.As32(), slot.As32())
	XORL(stored.As32(), stored.As32())
	JMP(label("compare"))

	mark(label("narrow"))
	JB(label("counting"))
	search(1)
	MOVBLZX(heads.Idx(slot, 1), stored.As32())
	JMP(label("compare"))

	mark(label("counting"))
	LEAQ(at(slots, -1), slot)
	ANDL(U8(63), slot.As32())
	CMPQ(head, slot)
	CMOVQCS(head, slot)
	MOVQ(slot, stored)
	LEAQ(heads, tails)
	JMP(label("compare"))
}

// skipAhead is frontBlock.skipAhead. It ends at the label for the next step of
// the search, or at the one for its end.
func (v variant) skipAhead(block, summaries, key, keyLen, slot, matched reg.GPVirtual) {
	const summaryBytes, summariesSize = 7, 8 * blockLanes
	prefix := GP64()
	MOVWLZX(field(block, "const_prefixOffset"), prefix.As32())
	DECQ(prefix)
	JL(v.label("step"))
	MOVQ(addressOf(at(summaries, summariesSize)), resultAt("payload"))
	CMPQ(matched, prefix)
	JB(v.label("last"))

	left, wanted := copyOf(keyLen), GP64()
	SUBQ(prefix, left)
	taken := smallerOf(left, summaryBytes)
	BZHIQ(bitsIn(taken), indexed(key, prefix, 1, 0), wanted)
	BSWAPQ(wanted)
	BTSQ(U8(63), taken)
	XORQ(taken, wanted)
	below := v.countBelow(summaries, wanted)
	TESTQ(below, below)
	JZ(v.label("step"))
	LEAQ(at(below, -1), slot)

	nearest := copyOf(indexed(summaries, slot, 8, 0))
	MOVQ(nearest, matched)
	XORQ(wanted, matched)
	BSWAPQ(matched)
	TZCNTQ(matched, matched)
	SHRL(U8(3), matched.As32())
	ANDL(U8(summaryBytes), nearest.As32())
	CMPQ(nearest, matched)
	CMOVQCS(nearest, matched)
	ADDQ(prefix, matched)
	// Past the last summary lie other bytes. If they match, the step is harmless.
	CMPQ(indexed(summaries, below, 8, 0), wanted)
	JNE(v.label("found"))
}

// countBelow counts the elements below x in a column of 64 words.
func (v variant) countBelow(column, x reg.GPVirtual) reg.GPVirtual {
	target := v.broadcast(x)
	if v.wide() {
		count := joinMasks(func(i int) reg.OpmaskVirtual {
			below := K()
			VPCMPGTQ(at(column, 64*i), target, below)
			return below
		})
		POPCNTQ(count, count)
		return count
	}
	var sum func(first, n int) reg.VecVirtual
	sum = func(first, n int) reg.VecVirtual {
		y := YMM()
		if n == 1 {
			VPCMPGTQ(at(column, 32*first), target, y)
		} else {
			VPADDQ(sum(first, n/2), sum(first+n/2, n/2), y)
		}
		return y
	}
	all, count := sum(0, blockLanes/4), GP64()
	sums := all.AsX()
	VEXTRACTI128(U8(1), all, target.AsX())
	VPADDQ(target.AsX(), sums, sums)
	VPSHUFD(U8(0b1110), sums, target.AsX())
	VPADDQ(target.AsX(), sums, sums)
	VMOVQ(sums, count)
	NEGQ(count)
	return count
}

// descendPackedFront runs frontBlock.floor at each level. Registers are short,
// so the index, the payload and the level wait in the places of results.
func (v variant) descendPackedFront() {
	const stride = 32 // bytes of a key that are compared at once
	index, level := resultAt("index"), resultAt("shared")
	key, keyLen, matched, d := GP64(), GP64(), param("matched"), param("d")
	Load(Param("key").Base(), key)
	Load(Param("key").Len(), keyLen)
	lastByte := addressOf(indexed(key, keyLen, 1, -1))
	ANDL(U32(4095), lastByte.As32())
	CMPL(lastByte.As32(), U32(4096-stride))
	JAE(v.label("give_up"))
	block := copyOf(field(d, "descent_root"))
	MOVQ(copyOf(field(d, "descent_height")), level)
	MOVQ(param("start"), index)

	mark(v.label("level"))
	CMPB(field(block, "const_headWidthOffset"), U8(2))
	JNE(v.label("give_up"))
	codes := field(block, "const_frontHeaderSize")
	slots, endWidth := loadByte(field(block, "const_slotsOffset")), loadByte(field(block, "const_tailWidthOffset"))
	ends, rests, slot := addressOf(codes.Idx(slots, 2)), productOf(slots, endWidth), zero()
	ADDQ(ends, rests)
	payload := narrowAt(ends, addressOf(at(slots, -1)), endWidth)
	ADDQ(rests, payload)
	MOVQ(payload, resultAt("payload"))
	v.skipAhead(block, payload, key, keyLen, slot, matched)

	mark(v.label("step"))
	CMPQ(matched, keyLen)
	JAE(v.label("found"))
	code := GP64()
	MOVWLZX(field(block, "const_topOffset"), code.As32())
	SUBQ(matched, code)
	CMPQ(code, U32(255))
	JA(v.label("outside"))
	SHLL(U8(8), code.As32())
	ORL(loadByte(indexed(key, matched, 1, 0)).As32(), code.As32())
	later := constant(-2)
	SHLXQ(slot, later, later)
	BZHIQ(slots, later, later)
	next := v.compareNarrow(codes, 2, code, atLeast)
	ANDQ(later, next)
	JZ(v.label("last"))
	SHRQ(U8(1), next)
	TZCNTQ(next, slot)
	CMPW(codes.Idx(slot, 2).Offset(2), code.As16())
	JNE(v.label("found"))

	// Compare the rest of slot+1 with the key's bytes after the one in the code.
	restLen, rest := productOf(slot, endWidth), GP64()
	MOVQ(indexed(ends, restLen, 1, 0), restLen)
	endBits := bitsIn(endWidth)
	BZHIQ(endBits, restLen, rest)
	SHRXQ(endBits, restLen, restLen)
	BZHIQ(endBits, restLen, restLen)
	SUBQ(rest, restLen)
	JB(v.label("give_up"))
	ADDQ(rests, rest)
	// From here, positions count from the start of the key, in the rest too.
	position := addressOf(at(matched, 1))
	SUBQ(position, rest)
	restEnd := restLen
	ADDQ(position, restEnd)
	limit := copyOf(keyLen)
	CMPQ(restEnd, limit)
	CMOVQCS(restEnd, limit)

	mark(v.label("stride"))
	equal, same := YMM(), GP64()
	VMOVDQU(indexed(key, position, 1, 0), equal)
	VPCMPEQB(indexed(rest, position, 1, 0), equal, equal)
	VPMOVMSKB(equal, same.As32())
	INCQ(same)
	TZCNTQ(same, same)
	ADDQ(same, position)
	CMPL(same.As32(), U8(stride))
	JE(v.label("whole_stride"))
	mark(v.label("compared"))
	CMPQ(position, limit)
	CMOVQHI(limit, position)

	// The end of a key is a byte below all others.
	MOVBLZX(indexed(rest, position, 1, 0), rest.As32())
	MOVQ(I32(-1), limit)
	CMPQ(position, restEnd)
	CMOVQEQ(limit, rest)
	keyByte := restEnd
	MOVBLZX(indexed(key, position, 1, 0), keyByte.As32())
	CMPQ(position, keyLen)
	CMOVQEQ(limit, keyByte)
	CMPQ(rest, keyByte)
	JG(v.label("found"))
	INCQ(slot)
	MOVQ(position, matched)
	JMP(v.label("step"))

	mark(v.label("whole_stride"))
	CMPQ(position, limit)
	JB(v.label("stride"))
	JMP(v.label("compared"))

	mark(v.label("outside")) // the key's code is below every slot's, or above
	JL(v.label("found"))
	mark(v.label("last"))
	LEAQ(at(slots, -1), slot)
	ANDL(U8(63), slot.As32())

	mark(v.label("found"))
	path := copyOf(index)
	SHLQ(U8(6), path)
	ORQ(slot, path)
	MOVQ(path, index)
	DECQ(level)
	JZ(v.label("leaf"))
	v.enterChild(block, copyOf(resultAt("payload")), slot, level, v.label("level"))

	mark(v.label("leaf"))
	Store(block, Return("block"))
	Store(matched, Return("shared"))
	leave()

	mark(v.label("give_up"))
	MOVQ(U32(0), resultAt("block"))
	MOVQ(U32(0), resultAt("payload"))
	MOVQ(I32(-1), resultAt("shared"))
	leave()
}
