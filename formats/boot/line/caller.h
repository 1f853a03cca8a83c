/* What follows a kernel's stamp to say which thread or CPU logged the line. */
#ifndef UBT_BOOT_LINE_CALLER_H
#define UBT_BOOT_LINE_CALLER_H

#include "formats/boot/line/prefix.h"

enum {
    BRACKET_MAX = 48 /* characters between the brackets of a stamp or a caller */
};

/* `text` starts with "[". */
bool take_bracketed(struct span *text, struct span *inside);
/* "[    T1]" or "[    C0]" directly after the stamp, and whatever a vendor adds there. */
void take_caller(struct span *text, struct prefix *prefix);
/* From util-linux 2.40, dmesg prints the caller as a word of its own, after any form of time. */
bool take_lone_caller(struct span *text, struct prefix *prefix);
/*
 * The CPU and the task, as Android kernels put them after the stamp and a blank: MediaTek's
 * "<2>-(2)[1:swapper/0]", Samsung's "I[2:  swapper/0:  1]", Google's "c2      1", and Asus's
 * "[TIME]@2".
 */
void take_vendor_task(struct span *text);

#endif
