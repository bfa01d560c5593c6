//go:build !purego

#include "textflag.h"

// CMHS Vd.8H, Vd.8H, V0.8H, which Go's assembler lacks: all ones where Vd >= x.
#define AT_LEAST(d) WORD $(0x6e603c00 | (d)<<5 | (d))

// Narrows the results in low and high to a byte a lane, each its own bit.
#define WEIGH(low, high) \
	VUZP1 high.B16, low.B16, low.B16 \
	VAND  V9.B16, low.B16, low.B16

// func lanesAtLeastNEON(column *Narrow, x uint16) uint64
// V0: x in every lane; V1-V8: the column; V9: the weights of eight lanes, twice.
TEXT ·lanesAtLeastNEON(SB), NOSPLIT, $0-24
	MOVD   column+0(FP), R0
	MOVHU  x+8(FP), R1
	VDUP   R1, V0.H8
	MOVD   $0x8040201008040201, R1
	VDUP   R1, V9.D2
	VLD1.P 64(R0), [V1.H8, V2.H8, V3.H8, V4.H8]
	VLD1   (R0), [V5.H8, V6.H8, V7.H8, V8.H8]
	AT_LEAST(1)
	AT_LEAST(2)
	AT_LEAST(3)
	AT_LEAST(4)
	AT_LEAST(5)
	AT_LEAST(6)
	AT_LEAST(7)
	AT_LEAST(8)
	WEIGH(V1, V2)
	WEIGH(V3, V4)
	WEIGH(V5, V6)
	WEIGH(V7, V8)
	VADDP  V3.B16, V1.B16, V1.B16
	VADDP  V7.B16, V5.B16, V5.B16
	VADDP  V5.B16, V1.B16, V1.B16
	VADDP  V1.B16, V1.B16, V1.B16
	VMOV   V1.D[0], R0
	MOVD   R0, ret+16(FP)
	RET
