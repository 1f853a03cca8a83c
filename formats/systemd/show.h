/* What `systemctl show` prints: a block of KEY=VALUE lines for each unit, and for the manager. */
#ifndef UBT_SYSTEMD_SHOW_H
#define UBT_SYSTEMD_SHOW_H

#include "common/base/names.h"
#include "common/stream/findings.h"
#include "formats/systemd/properties.h"

/* What is absent is 0 or empty. systemd also prints 0 for what has not happened. */
struct show_block {
    uint32_t keys;             /* a bit for each that was given */
    uint64_t numbers[SHOW_ID]; /* times are in nanoseconds */
    struct span names, after;  /* without quotes */
    struct span id, result;
};

struct show {
    struct show_block manager;
    ARRAY(struct show_block) units;
    struct names ids; /* an id is an index into `units` */
    struct pool texts;
};

static inline bool show_has(const struct show_block *block, enum show_key key)
{
    return block->keys >> key & 1;
}

/* Fails if the input holds more than one boot. */
struct show show_parse(struct input *in, struct findings *findings);
void show_free(struct show *show);

#endif
