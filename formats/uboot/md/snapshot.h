/*
 * The same addresses may hold different contents at different points in a log. A snapshot is a run
 * with a trace's header in it, and the runs around it that do not contradict it.
 */
#ifndef UBT_UBOOT_MD_SNAPSHOT_H
#define UBT_UBOOT_MD_SNAPSHOT_H

#include "formats/uboot/md/log.h"
#include "formats/uboot/md/search.h"

/* A zeroed struct comes before the first. */
struct snapshot {
    struct image image;
    ARRAY(struct dumped_trace) traces; /* in the order of the log */
    size_t first_run;                  /* the run with the header */
    size_t next_first_run;
    ARRAY(size_t) members; /* the runs in the image */
    bool has_big_column;   /* an ASCII column that fits only a big-endian target */
    bool has_little_column;
};

/* Moves on to the log's next snapshot. False if there is none. */
bool snapshot_next(struct snapshot *snapshot, struct console_log *log);
void snapshot_free(struct snapshot *snapshot);

#endif
