/* Recognises a console log that has a dump by U-Boot's `md`. */
#ifndef UBT_UBOOT_MD_RECOGNISE_H
#define UBT_UBOOT_MD_RECOGNISE_H

#include "common/io/input.h"

/* True only if the dump starts early in the log. Consumes nothing. */
bool md_recognise(struct input *in);

#endif
