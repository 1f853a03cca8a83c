#include "textflag.h"

TEXT ·here(SB), NOSPLIT|NOFRAME, $0-24
	MOVD $·here(SB), R0
	MOVD R0, pc+0(FP)
	MOVD RSP, R0
	MOVD R0, sp+8(FP)
	MOVD R30, lr+16(FP)
	RET
