//go:build !purego

#include "textflag.h"

// PIECE copies size bytes from SI to DI, and adds them to the checksum in AX.
#define PIECE(size, mov, crc) \
	mov  (SI), DX;  \
	mov  DX, (DI);  \
	crc  DX, AX;    \
	ADDQ $size, SI; \
	ADDQ $size, DI

// FIELD does that for CX bytes. Its other arguments are labels.
#define FIELD(words, tail, bytes, done) \
	JMP   tail;             \
words:                          \
	PIECE(8, MOVQ, CRC32Q); \
tail:                           \
	SUBQ  $8, CX;           \
	JGE   words;            \
	ANDL  $7, CX;           \
	JZ    done;             \
bytes:                          \
	PIECE(1, MOVB, CRC32B); \
	DECL  CX;               \
	JNZ   bytes;            \
done:

// func encodeShort(dst *byte, seed, head uint32, key, value []byte)
TEXT ·encodeShort(SB), NOSPLIT, $0-64
	MOVQ       dst+0(FP), BX
	PREFETCHT0 512(BX)
	MOVL       seed+8(FP), AX
	NOTL       AX
	MOVL       head+12(FP), DX
	MOVL       DX, 4(BX)
	CRC32L     DX, AX
	LEAQ       8(BX), DI

	MOVQ key_base+16(FP), SI
	MOVQ key_len+24(FP), CX
	FIELD(keyWords, keyTail, keyBytes, keyDone)

	MOVQ value_base+40(FP), SI
	MOVQ value_len+48(FP), CX
	FIELD(valueWords, valueTail, valueBytes, valueDone)

	NOTL AX
	MOVL AX, (BX)
	RET
