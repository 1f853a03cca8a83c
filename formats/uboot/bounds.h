/* Marks the calls of a U-Boot log whose durations are only lower bounds. */
#ifndef UBT_UBOOT_BOUNDS_H
#define UBT_UBOOT_BOUNDS_H

#include "formats/uboot/recording.h"

/* To be called at the end of a recording, before its open calls are closed. */
void uboot_mark_bounds(struct recording *recording);

#endif
