/* What `systemctl show` prints: a block of KEY=VALUE lines for each unit, and for the manager. */
#ifndef UBT_SYSTEMD_SHOW_H
#define UBT_SYSTEMD_SHOW_H

#include "common/base/names.h"
#include "common/io/input.h"
#include "common/stream/findings.h"

/* The properties that are used. Those before SHOW_MAIN_PID are times. */
enum show_key {
    SHOW_FIRMWARE, /* this and the loader's count back from the kernel's start */
    SHOW_LOADER,
    SHOW_INITRD,
    SHOW_USERSPACE,
    SHOW_SECURITY,
    SHOW_FINISH,

    SHOW_INACTIVE_EXIT, /* the first that a unit has */
    SHOW_ACTIVE_ENTER,
    SHOW_INACTIVE_ENTER,
    SHOW_CONDITION,
    SHOW_EXEC_START,
    SHOW_MAIN_PID,

    SHOW_ID, /* the first that is text */
    SHOW_NAMES,
    SHOW_AFTER,
    SHOW_RESULT,
    SHOW_KEY_COUNT,
};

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

bool show_recognise(struct input *in);
/* Fails if the input holds more than one boot. */
struct show show_parse(struct input *in, struct findings *findings);
void show_free(struct show *show);

#endif
