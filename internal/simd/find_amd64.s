//go:build !purego

#include "textflag.h"

// WRITE stores the position of the lowest bit of AX, and clears that bit.
#define WRITE(offset) \
	TZCNTQ AX, DX        \
	ADDL   BX, DX        \
	MOVL   DX, offset(R9) \
	BLSRQ  AX, AX

// SI is the data, BX the position in it and CX its end. DI is where the next position goes.
TEXT ·findAVX2(SB), NOSPLIT, $0-72
	MOVQ         positions_base+0(FP), DI
	MOVQ         data_base+24(FP), SI
	MOVQ         data_len+32(FP), CX
	MOVQ         start+48(FP), BX
	VPBROADCASTB a+56(FP), Y0
	VPBROADCASTB b+57(FP), Y1

next:
	// AX gets a bit for each of 64 bytes.
	VMOVDQU   (SI)(BX*1), Y2
	VMOVDQU   32(SI)(BX*1), Y3
	VPCMPEQB  Y0, Y2, Y4
	VPCMPEQB  Y1, Y2, Y2
	VPOR      Y4, Y2, Y2
	VPCMPEQB  Y0, Y3, Y4
	VPCMPEQB  Y1, Y3, Y3
	VPOR      Y4, Y3, Y3
	VPMOVMSKB Y2, AX
	VPMOVMSKB Y3, DX
	SHLQ      $32, DX
	ORQ       DX, AX
	POPCNTQ   AX, R8
	MOVQ      DI, R9
	LEAQ      (DI)(R8*4), DI

four:
	// Writing too many costs less than a branch on how many there are.
	WRITE(0)
	WRITE(4)
	WRITE(8)
	WRITE(12)
	LEAQ 16(R9), R9
	JNZ  four

	ADDQ $64, BX
	CMPQ BX, CX
	JLT  next

	SUBQ positions_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+64(FP)
	VZEROUPPER
	RET
