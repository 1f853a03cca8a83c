/*
 * Finds the recordings in ftrace text that a CPU mask may have kept a CPU out of: those in which
 * fewer CPUs have lines than the header counts. A zeroed struct has none.
 */
#ifndef UBT_FTRACE_TEXT_MASK_H
#define UBT_FTRACE_TEXT_MASK_H

#include "common/io/input.h"
#include "formats/ftrace/read/mask.h"

struct recording_cpus {
    uint32_t stated; /* by the header; 0 if unknown */
    uint32_t seen;
    bool has_switches;
    bool is_masked;
    struct cpu_mask mask; /* if so, for cpu_mask_report() */
};

struct text_masks {
    ARRAY(struct recording_cpus) recordings;
};

/* Leaves the input, which must be seekable, where it was. */
struct text_masks text_masks_find(struct input *in);
/* At the start of a recording's part. They are numbered from 0. */
void text_masks_report(const struct text_masks *masks, uint32_t recording, struct writer *writer);
void text_masks_free(struct text_masks *masks);

#endif
