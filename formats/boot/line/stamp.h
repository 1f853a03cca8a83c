/* Reads the times that the prefixes of a log's lines are made of. */
#ifndef UBT_BOOT_LINE_STAMP_H
#define UBT_BOOT_LINE_STAMP_H

#include "formats/boot/line/prefix.h"
#include "formats/encoding/text/scan.h"

enum {
    KERNEL_DECIMALS = 6,
    UPTIME_DIGITS_MAX = 8, /* a longer number is seconds since 1970 */
};

struct stamp {
    int64_t time;
    uint8_t decimals;
    bool has_comma; /* in place of the point */
};

/* Each take_ function takes nothing if it returns false. */

/* "16.268785" */
bool take_seconds(struct span *text, struct stamp *stamp);
/* "03:56" */
bool take_minutes(struct span *text, struct stamp *stamp);
/* "03:56:55" or "03:56:55.306" */
bool take_time_of_day(struct span *text, struct stamp *stamp);
/* Where the first time of day starts, or the length of the text. */
size_t find_time_of_day(struct span text);
/* Where the first of the kernel's stamps starts, or the length of the text. */
size_t find_kernel_stamp(struct span text);

/* Before the "]", Amlogic has "@CPU", Motorola ",CPU", Huawei "s", LG " / 01-01 00:00:00.000". */
bool take_vendor_stamp_end(struct span *text);

/* "[    3.989345]" */
static ALWAYS_INLINE bool take_kernel_stamp(struct span *text, int64_t *time)
{
    struct span rest = span_after(*text, 1);
    uint64_t seconds, fraction;

    scan_blanks(&rest);
    if (scan_digits(&rest, &seconds) - 1 >= UPTIME_DIGITS_MAX || !scan_char(&rest, '.') ||
        scan_digits(&rest, &fraction) != KERNEL_DECIMALS)
        return false;
    if (!scan_char(&rest, ']') && !take_vendor_stamp_end(&rest))
        return false;
    *time = (int64_t)seconds * ONE_SECOND + (int64_t)fraction * ONE_MICROSECOND;
    *text = rest;
    return true;
}

#endif
