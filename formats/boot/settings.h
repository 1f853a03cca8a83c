/* The settings that cost a boot time, as its log shows them. */
#ifndef UBT_BOOT_SETTINGS_H
#define UBT_BOOT_SETTINGS_H

#include "formats/boot/boot.h"

/* A wait is in seconds, and 0 if the log shows none. */
struct boot_settings {
    uint64_t countdown; /* what U-Boot counted down while it waited for a key */
    uint64_t root_delay;
    bool is_quiet; /* the kernel printed little to its console */
};

struct boot_settings boot_settings_of(const struct boot *boot);

#endif
