//go:build !purego

#include "textflag.h"

// The bytes of Word.TextEnds: what swaps the quote with the space, the space, and the backslash.
DATA  textEnds<>+0(SB)/4, $0x02020202
DATA  textEnds<>+4(SB)/4, $0x20202020
DATA  textEnds<>+8(SB)/4, $0x5c5c5c5c
GLOBL textEnds<>(SB), RODATA|NOPTR, $12

TEXT ·textEndAVX2(SB), NOSPLIT, $0-16
	MOVQ         text+0(FP), SI
	VMOVDQU      (SI), Y0
	VPBROADCASTD textEnds<>+0(SB), Y1
	VPBROADCASTD textEnds<>+4(SB), Y2
	VPBROADCASTD textEnds<>+8(SB), Y3
	VPXOR        Y1, Y0, Y1
	VPMAXUB      Y2, Y1, Y1
	VPCMPEQB     Y2, Y1, Y1
	VPCMPEQB     Y3, Y0, Y0
	VPOR         Y1, Y0, Y0
	VPMOVMSKB    Y0, AX
	TZCNTL       AX, AX
	MOVQ         AX, ret+8(FP)
	VZEROUPPER
	RET
