/* How long U-Boot waited for a key before it booted. */
#ifndef UBT_BOOT_COUNTDOWN_H
#define UBT_BOOT_COUNTDOWN_H

#include "formats/boot/boot.h"

/* The seconds that its countdown went through; 0 if the log shows none. */
uint64_t boot_countdown_seconds(const struct boot *boot);

#endif
