/* systemd's durations, and its totals: "Startup finished in 2.1s (kernel) + 1min 3s (userspace)".
 */
#ifndef UBT_BOOT_MESSAGE_TOTALS_H
#define UBT_BOOT_MESSAGE_TOTALS_H

#include "formats/boot/line/prefix.h"

/*
 * Each is a length, or NO_TIME if it is not stated. The phases follow one another, and the kernel's
 * starts at 0 on the journal's monotonic clock. `userspace` does not include `initrd`.
 */
struct systemd_totals {
    int64_t firmware, loader, kernel, initrd, userspace;
    int64_t total;
};

static const struct systemd_totals NO_TOTALS = {NO_TIME, NO_TIME, NO_TIME,
                                                NO_TIME, NO_TIME, NO_TIME};

/* The time from the kernel's start to the end of the boot. */
static inline int64_t systemd_uptime(const struct systemd_totals *totals)
{
    return totals->total - later_of(0, totals->firmware) - later_of(0, totals->loader);
}

/* Takes "1min 3.250s" or "2s 15ms 7us" off the front. Takes nothing if it returns false. */
bool systemd_take_duration(struct span *text, int64_t *duration);
/* `totals` is set only if the text has a whole "Startup finished" message. */
bool systemd_totals_parse(struct span text, struct systemd_totals *totals);

#endif
