/* coreboot's table of timestamps, as "cbmem -t" prints it. */
#ifndef UBT_BOOT_EXTRAS_COREBOOT_H
#define UBT_BOOT_EXTRAS_COREBOOT_H

#include "formats/boot/boot.h"

/* A zeroed struct is an empty table. */
struct coreboot_table {
    struct bootstage rows;
    uint64_t announced; /* the count in the heading, or 0 */
    bool is_certain;    /* the heading or the first timestamp has been seen */
    bool has_total;
};

/* Whether only such a table has this line. */
bool coreboot_is_table(struct span text);
/* Whether the line is of another table than this one, which is then to be written first. */
bool coreboot_begins_next(const struct coreboot_table *table, struct span text);
/* Ignores other text. */
void coreboot_take_line(struct coreboot_table *table, struct span text);
/*
 * Writes a part, unless the table is empty, and empties it. With `is_boot`, the firmware is the
 * start of a call `boot`.
 */
bool coreboot_write(struct coreboot_table *table, struct writer *writer, bool is_boot);

#endif
