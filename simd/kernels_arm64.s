//go:build !purego

#include "textflag.h"

// CMGT Vd.2D, V0.2D, Vd.2D, which Go's assembler lacks: all ones where x > Vd.
#define BELOW(d) WORD $(0x4ee03400 | (d)<<16 | (d))

// func rankNEON(column []int64, x int64) int
// R0: next element; R1: elements left; V0: x in both lanes; V5, V6: counts.
TEXT ·rankNEON(SB), NOSPLIT, $0-40
	MOVD column_base+0(FP), R0
	MOVD column_len+8(FP), R1
	MOVD x+24(FP), R2
	VDUP R2, V0.D2
	VEOR V5.B16, V5.B16, V5.B16
	VEOR V6.B16, V6.B16, V6.B16

eight:
	CMP    $8, R1
	BLT    sum
	VLD1.P 64(R0), [V1.D2, V2.D2, V3.D2, V4.D2]
	BELOW(1)
	BELOW(2)
	BELOW(3)
	BELOW(4)
	VADD   V2.D2, V1.D2, V1.D2
	VADD   V4.D2, V3.D2, V3.D2
	VSUB   V1.D2, V5.D2, V5.D2
	VSUB   V3.D2, V6.D2, V6.D2
	SUB    $8, R1
	B      eight

sum:
	VADD V6.D2, V5.D2, V5.D2
	VMOV V5.D[0], R3
	VMOV V5.D[1], R4
	ADD  R4, R3

one:
	CBZ    R1, done
	MOVD.P 8(R0), R4
	CMP    R2, R4
	CINC   LT, R3, R3
	SUB    $1, R1
	B      one

done:
	MOVD R3, ret+32(FP)
	RET

// func prefetch(p unsafe.Pointer, lines int)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD lines+8(FP), R1

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	SUBS $1, R1
	BGT  line
	RET
