/* The list of "systemd-analyze blame": how long each unit took, but not when. */
#ifndef UBT_BOOT_EXTRAS_BLAME_H
#define UBT_BOOT_EXTRAS_BLAME_H

#include "common/base/names.h"
#include "common/stream/writer.h"

/* A zeroed struct is an empty list. */
struct blame {
    struct names units;
    ARRAY(int64_t) durations; /* by unit */
};

/* "1min 2.345s a.service" */
bool blame_is_row(struct span text);
/* Ignores other text. */
void blame_take_line(struct blame *blame, struct span text);
/* Writes a part that has no times, with a sample for each unit. False if there are none. */
bool blame_write(const struct blame *blame, struct writer *writer);
/* Leaves an empty list. */
void blame_free(struct blame *blame);

#endif
