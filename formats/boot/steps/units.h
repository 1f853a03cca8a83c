/* Makes steps of systemd's units, and finds its switch of root and the end of its start-up. */
#ifndef UBT_BOOT_STEPS_UNITS_H
#define UBT_BOOT_STEPS_UNITS_H

#include "formats/boot/boot.h"
#include "formats/boot/steps/unit_runs.h"

struct boot_units {
    struct boot *boot;
    struct unit_runs runs;
    int64_t now;         /* the earliest possible time of the current line */
    int64_t queued;      /* when this root's first jobs were queued, or NO_TIME */
    int64_t last_report; /* the time of the last message about a unit */
    size_t next_timed;   /* a line after the current one that has a time, or the count of lines */
    size_t journal_line; /* the first "Started Journal Service", or 0 */
    struct span started; /* the unit of the last message, if that was a "Started" of no run */
    uint32_t losses;     /* lines so far before which an unknown time passed */
    uint32_t failed;     /* the run of the last message, if that was a failure; or NONE */
    /* A result of a unit that has no run by that id. It may belong to the next message. */
    struct span unclaimed_id, unclaimed_result;
    int64_t unclaimed_time;
    /* How much later the host's stamps put systemd's lines than their own do; or NO_TIME. */
    int64_t host_lag;
    bool has_status_lines;
    bool may_be_running; /* systemd, at the current line */
    bool shows_all_ends; /* the last message is the journal's, which has every unit's end */
    bool has_ended;      /* the start-up has finished, or a shutdown has begun */
};

struct boot_units boot_units_open(struct boot *boot);
/* Gives its kind to a console's "Starting ...", which is systemd's only once systemd runs. */
void boot_units_classify(struct boot_units *units, struct boot_line *line);
/* Takes a line of systemd's. `now` is the highest stamp so far. */
void boot_units_take(struct boot_units *units, const struct boot_line *line, int64_t now);
/* Adds the steps, and frees the memory. `now` is the log's last stamp. */
void boot_units_close(struct boot_units *units, int64_t now);
/* In unit_steps.c, for boot_units_close(). */
void boot_units_add_steps(struct boot_units *units);

#endif
