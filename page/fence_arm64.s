//go:build !purego

#include "textflag.h"

TEXT ·fenceLoads(SB), NOSPLIT, $0-0
	DMB $0x9 // ISHLD
	RET
