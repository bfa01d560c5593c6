//go:build !purego

#include "textflag.h"

// EQUAL sets a bit of mask for each of the 16 bytes at an offset that match.
#define EQUAL(offset, mask) \
	MOVOU    offset(SI)(BX*1), X0 \
	MOVOU    offset(DI)(BX*1), X1 \
	PCMPEQB  X1, X0               \
	PMOVMSKB X0, mask

// func mismatch(a, b unsafe.Pointer, size int) (index int)
TEXT ·mismatch(SB), NOSPLIT, $0-32
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), DI
	MOVQ size+16(FP), DX
	XORL BX, BX           // where the block starts
	MOVL $64, R10

block:
	EQUAL(0, AX)
	EQUAL(16, CX)
	EQUAL(32, R8)
	EQUAL(48, R9)
	SHLQ    $16, CX
	SHLQ    $32, R8
	SHLQ    $48, R9
	ORQ     CX, AX
	ORQ     R9, R8
	ORQ     R8, AX
	NOTQ    AX
	BSFQ    AX, AX
	CMOVQEQ R10, AX
	ADDQ    BX, AX
	CMPQ    AX, DX
	CMOVQGT DX, AX
	ADDQ    R10, BX
	CMPQ    AX, BX
	JEQ     block
	MOVQ    AX, index+24(FP)
	RET
