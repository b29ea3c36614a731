//go:build !purego

#include "textflag.h"

// MATCH gives DX a bit for each of the 32 bytes at SI that is in the set.
#define MATCH \
	VMOVDQU   (SI), Y4   \
	VPCMPEQB  Y0, Y4, Y5 \
	VPCMPEQB  Y1, Y4, Y6 \
	VPOR      Y6, Y5, Y5 \
	VPCMPEQB  Y2, Y4, Y6 \
	VPCMPEQB  Y3, Y4, Y4 \
	VPOR      Y6, Y4, Y4 \
	VPOR      Y5, Y4, Y4 \
	VPMOVMSKB Y4, DX

// DI is the start of the last 32 bytes, and AX the count.
TEXT ·countAVX2(SB), NOSPLIT, $0-40
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), DI
	LEAQ         -32(SI)(DI*1), DI
	VPBROADCASTB a+24(FP), Y0
	VPBROADCASTB b+25(FP), Y1
	VPBROADCASTB c+26(FP), Y2
	VPBROADCASTB d+27(FP), Y3
	XORQ         AX, AX

next:
	MATCH
	POPCNTL DX, DX
	ADDQ    DX, AX
	ADDQ    $32, SI
	CMPQ    SI, DI
	JLS     next

	// The last 32 bytes overlap those that have been counted by CX.
	MOVQ    SI, CX
	SUBQ    DI, CX
	MOVQ    DI, SI
	MATCH
	SHRXQ   CX, DX, DX
	POPCNTL DX, DX
	ADDQ    DX, AX
	MOVQ    AX, ret+32(FP)
	VZEROUPPER
	RET
