//go:build !purego

#include "textflag.h"

// Both passes use these registers:
//
//	SI   the data              R8   the cursors       CX   the index of the cursor
//	DI   the next of left      R9   their number      BX   where its value starts
//	Y0   the gap               R10  the spans
//	R11  the gap's size

#define BROADCAST(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTB x, y

// GAP jumps to leave unless the line has the gap, and sets BX to the position after it.
#define GAP \
	MOVL      (R8)(CX*8), BX     \
	VPCMPEQB  (SI)(BX*1), Y0, Y4 \
	VPMOVMSKB Y4, AX             \
	NOTL      AX                 \
	BZHIL     R11, AX, AX        \
	JNZ       leave              \
	ADDQ      R11, BX

// KEEP stores the span from BX to DX at the cursor's row.
#define KEEP \
	MOVL 4(R8)(CX*8), AX  \
	MOVL BX, (R10)(AX*8)  \
	MOVL DX, 4(R10)(AX*8)

TEXT ·passStringsAVX2(SB), NOSPLIT, $0-144
	MOVQ    data_base+0(FP), SI
	MOVQ    cursors_base+24(FP), R8
	MOVQ    cursors_len+32(FP), R9
	MOVQ    spans_base+48(FP), R10
	MOVQ    left_base+72(FP), DI
	VMOVDQU gap+96(FP), Y0
	MOVQ    gapSize+128(FP), R11
	BROADCAST(0x02, X1, Y1) // swaps the quote with the space, as in Word.TextEnds
	BROADCAST(0x20, X2, Y2)
	BROADCAST(0x5c, X3, Y3) // the backslash
	XORQ    CX, CX
	JMP     test

line:
	GAP
	CMPB (SI)(BX*1), $0x22
	JNE  leave
	INCQ BX
	LEAQ -32(BX), DX

text:
	ADDQ      $32, DX
	VMOVDQU   (SI)(DX*1), Y4
	VPXOR     Y1, Y4, Y5
	VPMAXUB   Y2, Y5, Y5
	VPCMPEQB  Y2, Y5, Y5
	VPCMPEQB  Y3, Y4, Y4
	VPOR      Y5, Y4, Y4
	VPMOVMSKB Y4, AX
	TZCNTL    AX, AX
	JCS       text // no bit was set

	ADDQ AX, DX
	CMPB (SI)(DX*1), $0x22
	JNE  leave
	KEEP
	INCL DX
	MOVL DX, (R8)(CX*8)

next:
	INCQ CX

test:
	CMPQ CX, R9
	JLT  line
	SUBQ left_base+72(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+136(FP)
	VZEROUPPER
	RET

leave:
	MOVL CX, (DI)
	ADDQ $4, DI
	JMP  next

TEXT ·passNumbersAVX2(SB), NOSPLIT, $0-144
	MOVQ    data_base+0(FP), SI
	MOVQ    cursors_base+24(FP), R8
	MOVQ    cursors_len+32(FP), R9
	MOVQ    spans_base+48(FP), R10
	MOVQ    left_base+72(FP), DI
	VMOVDQU gap+96(FP), Y0
	MOVQ    gapSize+128(FP), R11
	BROADCAST(0x30, X1, Y1) // the digit 0
	BROADCAST(9, X2, Y2)
	XORQ    CX, CX
	JMP     test

line:
	GAP

	// R12 gets a bit for each byte that is no digit; so are all those past the 32nd.
	VMOVDQU   (SI)(BX*1), Y4
	VPSUBB    Y1, Y4, Y4
	VPMAXUB   Y2, Y4, Y4
	VPCMPEQB  Y2, Y4, Y4
	VPMOVMSKB Y4, R12
	NOTQ      R12

	// R13 is the size of the sign, and DX that of the sign and the whole part.
	XORL   R13, R13
	CMPB   (SI)(BX*1), $0x2d
	SETEQ  R13
	ANDNQ  R12, R13, R12
	TZCNTQ R12, DX
	CMPQ   DX, R13
	JEQ    leave
	LEAQ   (SI)(BX*1), AX
	CMPB   (AX)(R13*1), $0x30
	JEQ    zero

fraction:
	CMPB   (AX)(DX*1), $0x2e
	JNE    end
	LEAQ   1(DX), R13
	BLSRQ  R12, R12
	TZCNTQ R12, DX
	CMPQ   DX, R13
	JEQ    leave

end:
	CMPQ    DX, $32
	JGE     leave
	MOVBLZX (AX)(DX*1), AX
	ORL     $0x20, AX
	CMPL    AX, $0x65 // an exponent
	JEQ     leave
	ADDQ    BX, DX
	KEEP
	MOVL    DX, (R8)(CX*8)

next:
	INCQ CX

test:
	CMPQ CX, R9
	JLT  line
	SUBQ left_base+72(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+136(FP)
	VZEROUPPER
	RET

zero:
	// No digit may follow a leading zero.
	INCQ R13
	CMPQ DX, R13
	JEQ  fraction

leave:
	MOVL CX, (DI)
	ADDQ $4, DI
	JMP  next
