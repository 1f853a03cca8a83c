#include "textflag.h"

TEXT ·here(SB), NOSPLIT|NOFRAME, $0-12
	MOVW $·here(SB), R0
	MOVW R0, pc+0(FP)
	MOVW R13, sp+4(FP)
	MOVW R14, lr+8(FP)
	RET
