#include "textflag.h"

TEXT ·here(SB), NOSPLIT|NOFRAME, $0-24
	LEAQ ·here(SB), AX
	MOVQ AX, pc+0(FP)
	MOVQ SP, sp+8(FP)
	MOVQ $0, lr+16(FP)
	RET
