/* The waits whose length the user has set, and that a boot's log states. */
#ifndef UBT_BOOT_FIXED_WAITS_H
#define UBT_BOOT_FIXED_WAITS_H

#include "formats/boot/boot.h"

/* In seconds; 0 if the log shows none. */
struct fixed_waits {
    uint64_t countdown; /* what U-Boot counted down while it waited for a key */
    uint64_t root_delay;
};

struct fixed_waits boot_fixed_waits(const struct boot *boot);

#endif
