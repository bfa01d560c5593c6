//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MOVE_BLOCK moves the block at an offset from one address to another.
#define MOVE_BLOCK(at, from, to) \
	MOVOU (at)(from), X0    \
	MOVOU (at+16)(from), X1 \
	MOVOU X0, (at)(to)      \
	MOVOU X1, (at+16)(to)

// MOVE_REST moves what is left of size bytes after the first few, in blocks.
#define MOVE_REST(again, first, size, from, to) \
	MOVQ  $(first), BX        \
again:                        \
	MOVOU (from)(BX*1), X0    \
	MOVOU 16(from)(BX*1), X1  \
	MOVOU X0, (to)(BX*1)      \
	MOVOU X1, 16(to)(BX*1)    \
	ADDQ  $const_block, BX    \
	CMPQ  BX, size            \
	JB    again

// AX   the node             DI   where the next key goes
// SI   its offsets          R8   where the next value goes
// CX   the entry            R9   the batch's index, less count: it rises to 0
// R10  past the keys' ends  R11  past the values' ends
// R12  the prefix's length  X2, X3  its first block
TEXT ·copyCells(SB), NOSPLIT, $40-56
	MOVQ    n+0(FP), AX
	MOVQ    b+8(FP), DX
	MOVQ    i+16(FP), CX
	MOVQ    count+32(FP), R9
	MOVQ    const_batchLen(DX), BX
	ADDQ    R9, BX
	NEGQ    R9
	MOVQ    const_batchKeyEnds(DX), R10
	LEAQ    (R10)(BX*8), R10
	MOVQ    const_batchValueEnds(DX), R11
	LEAQ    (R11)(BX*8), R11

	MOVBLZX const_PrefixAt(AX), R12
	MOVQ    const_batchKeys(DX), DI
	MOVQ    DI, keys-8(SP)
	MOVQ    (const_batchKeys+16)(DX), BX
	LEAQ    -const_keySlack(DI)(BX*1), BX
	SUBQ    R12, BX
	MOVQ    BX, lastKey-16(SP)
	ADDQ    (const_batchKeys+8)(DX), DI

	MOVQ    const_batchValues(DX), R8
	MOVQ    R8, values-24(SP)
	MOVQ    (const_batchValues+16)(DX), BX
	LEAQ    -const_block(R8)(BX*1), BX
	MOVQ    BX, lastValue-32(SP)
	ADDQ    (const_batchValues+8)(DX), R8

	MOVBLZX const_CountAt(AX), BX
	ANDL    $63, BX
	LEAQ    const_HeaderSize(AX)(BX*8), SI
	LEAQ    2(SI)(BX*2), BX
	MOVQ    BX, prefix-40(SP)
	MOVOU   (BX), X2
	MOVOU   16(BX), X3
	TESTQ   R9, R9
	JZ      done

entry:
	// DX is the length past the prefix, R13 the cell, R15 the length of its
	// tail, and R14 that of its value.
	ANDL    $63, CX
	MOVBLZX const_HeaderSize(AX)(CX*8), DX
	MOVWLZX (SI)(CX*2), R13
	MOVWLZX 2(SI)(CX*2), R14
	ANDL    $const_OffsetMask, R13
	XORL    BX, BX
	MOVL    DX, R15
	SUBL    $const_SummaryBytes, R15
	CMOVLCS BX, R15
	LEAL    (R13)(R15*1), BX
	CMPB    keysOnly+40(FP), $0
	CMOVLNE BX, R14
	CMPL    R14, $const_Size
	JA      done
	SUBL    BX, R14
	JCS     done
	CMPL    DX, $const_SpilledKey
	JE      done
	LEAQ    (DI)(DX*1), BX
	CMPQ    BX, lastKey-16(SP)
	JG      done
	LEAQ    (R8)(R14*1), BX
	CMPQ    BX, lastValue-32(SP)
	JG      done

	MOVOU   X2, (DI)
	MOVOU   X3, 16(DI)
	CMPL    R12, $const_block
	JA      longPrefix

summary:
	ADDQ    R12, DI
	MOVQ    const_HeaderSize(AX)(CX*8), BX
	BSWAPQ  BX
	XORQ    $0x80, BX
	MOVQ    BX, (DI)
	ADDQ    $const_SummaryBytes, DI
	ADDQ    AX, R13
	MOVE_BLOCK(0, R13, DI)
	MOVE_BLOCK(const_block, R13, DI)
	CMPL    R15, $(2*const_block)
	JA      longTail

value:
	LEAQ    -const_SummaryBytes(DI)(DX*1), DI
	ADDQ    R15, R13
	MOVE_BLOCK(0, R13, R8)
	CMPL    R14, $const_block
	JA      longValue

ends:
	ADDQ    R14, R8
	MOVQ    DI, BX
	SUBQ    keys-8(SP), BX
	MOVQ    BX, (R10)(R9*8)
	MOVQ    R8, BX
	SUBQ    values-24(SP), BX
	MOVQ    BX, (R11)(R9*8)
	ADDQ    step+24(FP), CX
	INCQ    R9
	JNZ     entry

done:
	MOVQ    b+8(FP), DX
	ADDQ    count+32(FP), R9
	MOVQ    R9, done+48(FP)
	ADDQ    const_batchLen(DX), R9
	MOVQ    R9, const_batchLen(DX)
	MOVQ    R9, (const_batchKeyEnds+8)(DX)
	MOVQ    R9, (const_batchValueEnds+8)(DX)
	SUBQ    keys-8(SP), DI
	MOVQ    DI, (const_batchKeys+8)(DX)
	SUBQ    values-24(SP), R8
	MOVQ    R8, (const_batchValues+8)(DX)
	RET

longPrefix:
	MOVQ    DX, X4
	MOVQ    prefix-40(SP), DX
	MOVE_REST(morePrefix, const_block, R12, DX, DI)
	MOVQ    X4, DX
	JMP     summary

longTail:
	MOVE_REST(moreTail, 2*const_block, R15, R13, DI)
	JMP     value

longValue:
	MOVE_REST(moreValue, const_block, R14, R13, R8)
	JMP     ends
