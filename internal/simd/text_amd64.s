//go:build !purego

#include "textflag.h"

// The bytes of Word.TextEnds: what swaps the quote with the space, the space, and the backslash.
DATA  textEnds<>+0(SB)/4, $0x02020202
DATA  textEnds<>+4(SB)/4, $0x20202020
DATA  textEnds<>+8(SB)/4, $0x5c5c5c5c
GLOBL textEnds<>(SB), RODATA|NOPTR, $12

TEXT ·markTextEndsAVX2(SB), NOSPLIT, $0-32
	MOVQ         marks_base+0(FP), DI
	MOVQ         marks_len+8(FP), CX
	MOVQ         text+24(FP), SI
	VPBROADCASTD textEnds<>+0(SB), Y2
	VPBROADCASTD textEnds<>+4(SB), Y3
	VPBROADCASTD textEnds<>+8(SB), Y4

next:
	VMOVDQU   (SI), Y0
	VPXOR     Y2, Y0, Y1
	VPMAXUB   Y3, Y1, Y1
	VPCMPEQB  Y3, Y1, Y1
	VPCMPEQB  Y4, Y0, Y0
	VPOR      Y1, Y0, Y0
	VPMOVMSKB Y0, AX
	MOVL      AX, (DI)
	ADDQ      $32, SI
	ADDQ      $4, DI
	SUBQ      $4, CX
	JNZ       next
	VZEROUPPER
	RET
