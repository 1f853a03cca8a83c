/*
 * The activations of units in one boot. A log may report each on several channels, and with a name
 * that is cut on one of them. A zeroed struct has none.
 */
#ifndef UBT_BOOT_STEPS_UNIT_RUNS_H
#define UBT_BOOT_STEPS_UNIT_RUNS_H

#include "common/base/names.h"
#include "formats/boot/line/prefix.h"
#include "formats/boot/message/unit_name.h"

/* Bits, in the order of their times' precision. */
enum unit_channel {
    CHANNEL_CONSOLE = 1,
    CHANNEL_JOURNAL = 2,
    CHANNEL_KMSG = 4,
};

struct unit_run {
    struct unit_name name;
    struct span result;
    /* Without a time on its line, the latest possible start, and the earliest possible end. */
    int64_t start, end;
    int64_t first_elapsed, last_elapsed; /* of "A start job is running", or NO_TIME */
    uint32_t losses;                     /* of time, before it began */
    uint32_t previous;                   /* the run before it with the same key, or NONE */
    unsigned begun_on, ended_on;         /* the channels that have reported these */
    unsigned start_from, end_from;       /* the channel that gave that time exactly, or 0 */
    bool is_device, has_failed;
    bool lacks_time; /* an unknown time passed while it ran */
};

struct unit_runs {
    ARRAY(struct unit_run) list;
    struct names keys;
    ARRAY(uint32_t) latest; /* by key */
    struct output buffer;
};

/* The pointers that these return are valid until a run is added. */
struct unit_run *unit_runs_add(struct unit_runs *runs, const struct unit_name *name, int64_t time);
/* The run whose start this channel has yet to report, or which is under way; or NULL. */
struct unit_run *unit_runs_find_start(struct unit_runs *runs, const struct unit_name *name,
                                      enum unit_channel channel, int64_t time);
/* The run whose end this channel has yet to report, or NULL. */
struct unit_run *unit_runs_find_end(struct unit_runs *runs, const struct unit_name *name,
                                    enum unit_channel channel, int64_t time);
/* The latest run with exactly that name, or NULL. */
struct unit_run *unit_runs_find_latest(struct unit_runs *runs, const struct unit_name *name);
void unit_runs_free(struct unit_runs *runs);

#endif
