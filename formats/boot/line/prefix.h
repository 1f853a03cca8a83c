/* Parses the prefix of a line of a boot log: stamps, priorities, ids and tags. */
#ifndef UBT_BOOT_LINE_PREFIX_H
#define UBT_BOOT_LINE_PREFIX_H

#include "common/base/span.h"
#include "common/stream/format.h"

#define NO_TIME INT64_MIN
#define ONE_MICROSECOND INT64_C(1000)
#define ONE_MILLISECOND INT64_C(1000000)
#define ONE_SECOND INT64_C(1000000000)
#define ONE_HOUR (3600 * ONE_SECOND)
#define ONE_DAY (86400 * ONE_SECOND)
/* Nine years. Every time is kept within it, so that a sum of several cannot overflow. */
#define BOOT_TIME_MAX (INT64_C(1) << 58)

enum line_source {
    SOURCE_UNKNOWN,
    SOURCE_KERNEL,
    SOURCE_SYSTEMD, /* process 1 */
    SOURCE_PROGRAM, /* any other that writes to the journal */
};

struct prefix {
    int64_t stamp;           /* the kernel's, or NO_TIME */
    int64_t host;            /* as printed, or NO_TIME; it may be the time since the line before */
    int64_t loader;          /* printed by a loader, from its own zero, or NO_TIME */
    uint32_t caller;         /* a thread id, or NONE */
    uint8_t source;          /* enum line_source */
    uint8_t host_decimals;   /* digits after the point */
    uint8_t host_stamps : 4; /* how many the line has; `host` is the first */
    bool is_relative : 1;    /* `stamp` does not count from the kernel's zero */
    bool is_delta : 1;       /* `stamp` is a sum of the deltas that dmesg printed */
    bool lost_delta : 1;     /* an unknown time passed since the line before */
    bool is_in_journal : 1;
    bool is_wall_time : 1;       /* `host` is the journal's date, until clocks.c makes it `stamp` */
    bool host_may_be_loader : 1; /* `host` has a form that loaders print too */
    bool host_at_line_start : 1; /* `host` is when the line's first byte came, not its last */
    bool is_unfinished : 1;      /* a kernel line was printed before this line had ended */
};

static const struct prefix NO_PREFIX = {
    .stamp = NO_TIME, .host = NO_TIME, .loader = NO_TIME, .caller = NONE};

enum {
    JOURNAL_WORD_MAX = 48
};

struct journal_word {
    char text[JOURNAL_WORD_MAX];
    size_t length;
};

/* Of a journal or a syslog file with dates. */
struct journal_state {
    struct journal_word date, earlier_date;
    struct journal_word first_word; /* after the time: the host's name, or the time zone */
    int64_t day;                    /* how often the date has changed */
    bool has_begun;
};

/* State carried from one line to the next. A zeroed struct is the start of a file. */
struct prefix_state {
    int64_t relative_stamp;
    int64_t last_time_of_day; /* of dmesg's ISO form */
    bool has_time_of_day;
    int64_t host_base, last_host; /* grabserial -m starts again from 0 */
    bool brackets_are_host;       /* the host's stamps look like the kernel's */
    bool counts_milliseconds;     /* a loader that stamps its lines "[3690]" is running */
    bool is_in_unstamped_table;   /* set by the caller: "912.000" at the start is no stamp */
    int64_t loader_stamp;         /* the last of a loader that stamps as the kernel does, or 0 */
    struct journal_state journal;
    uint64_t next_sequence;   /* of /dev/kmsg */
    uint64_t skipped_records; /* by the sequence numbers; the caller may clear it */
};

/*
 * Takes the first message off `line`, and returns it. Any remainder is a kernel line that was
 * printed before this line had ended.
 */
struct span prefix_take_message(struct prefix_state *state, struct span *line,
                                struct prefix *prefix);

static inline int64_t bounded_time(int64_t time)
{
    return time > BOOT_TIME_MAX ? BOOT_TIME_MAX : time < -BOOT_TIME_MAX ? -BOOT_TIME_MAX : time;
}

static inline int64_t later_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t earlier_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* `count` units of `unit` nanoseconds. */
static inline int64_t time_of_units(uint64_t count, int64_t unit)
{
    return count > (uint64_t)(BOOT_TIME_MAX / unit) ? BOOT_TIME_MAX : (int64_t)count * unit;
}

#endif
