/*
 * What a log may hold besides a boot's own lines: coreboot's table, systemd's blame, and cycles of
 * suspend and resume. They are not on the boot's clock, so each is written as a part of its own.
 */
#ifndef UBT_BOOT_EXTRAS_EXTRAS_H
#define UBT_BOOT_EXTRAS_EXTRAS_H

#include "formats/boot/extras/blame.h"
#include "formats/boot/extras/coreboot.h"
#include "formats/boot/extras/suspend.h"

/* A zeroed struct has none. */
struct boot_extras {
    struct coreboot_table coreboot;
    struct blame blame;
    struct suspend_log suspends;
    uint64_t parts; /* written so far */
};

/* For every message of the log. */
void boot_extras_take(struct boot_extras *extras, struct writer *writer,
                      const struct boot_line *line, struct span text);
/* Writes and frees them. `boot` is the one that was just written from the same lines, or NULL. */
void boot_extras_write(struct boot_extras *extras, struct writer *writer, const struct boot *boot);

#endif
