/*
 * Which times are only lower bounds, and why. Such a time cannot show that a limit or a
 * budget was met. A zeroed struct has none.
 */
#ifndef UBT_PROFILE_LOWER_BOUNDS_H
#define UBT_PROFILE_LOWER_BOUNDS_H

#include "common/profile/tree.h"
#include "common/stream/trace.h"

/* The keys of facts, and their values; see ubt-stream(5). */
#define FACT_LOG_END "log_end"
#define LOG_END_AT_LIMIT "depth limit"
#define LOG_END_ELSEWHERE "elsewhere"
#define DROPPED_ROOT "root"
#define DROPPED_CALLEE "callee"
#define FACT_LOWER_BOUND "lower_bound" /* of the total; of a function, ":" and its name follow */

enum bound_cause {
    BOUND_NONE,
    BOUND_LOG_END,      /* a call was open when the log stopped at the depth limit */
    BOUND_OLDER_STREAM, /* possibly the same, in a stream without FACT_LOG_END */
    BOUND_NO_EXIT,      /* an old U-Boot logged no exit for a call at the depth limit */
    BOUND_HIDDEN_CALLS, /* a function list counts calls that the log lacks */
    BOUND_THROTTLED,    /* the kernel left out samples */

    /* These come from FACT_LOWER_BOUND. */
    BOUND_HANDOFF,       /* a boot's time between U-Boot and the kernel is unknown */
    BOUND_TIMER_RESTART, /* U-Boot's timer started again */
    BOUND_OPEN_STEP,     /* a boot's log ends within the call */
    BOUND_LOST_LINE,     /* it lacks the line that began or ended the call */
    BOUND_UNSTAMPED,     /* its stamps are missing, or too coarse */
    BOUND_STATED,        /* for a cause that a later release has named */
};

struct lower_bounds {
    enum bound_cause total;   /* of the time in all calls */
    ARRAY(uint8_t) functions; /* by label: the same, of its total; may be short */
    uint64_t open_calls;      /* those whose end is unknown */

    struct bounds_part {
        ARRAY(uint32_t) open_sites;
        uint32_t deepest;    /* level of any entry */
        uint32_t last_level; /* of the last entry */
        bool ends_in_entry;
        bool lost_exits;
    } part;
};

/* To be given every run of a part, and then its end. */
void lower_bounds_take_calls(struct lower_bounds *bounds, const struct trace *trace,
                             const struct call_run *run);
void lower_bounds_end_part(struct lower_bounds *bounds, const struct trace *trace);
/* A function keeps its first cause in the order of the enum. */
void lower_bounds_add(struct lower_bounds *bounds, uint32_t label, enum bound_cause cause);
void lower_bounds_free(struct lower_bounds *bounds);

static inline enum bound_cause lower_bound_of(const struct lower_bounds *bounds, uint32_t label)
{
    return label < bounds->functions.count ? (enum bound_cause)bounds->functions.items[label]
                                           : BOUND_NONE;
}

/* For a tree of this trace's samples: every sum, if the kernel throttled sampling. */
struct lower_bounds lower_bounds_of_samples(const struct trace *trace, const struct tree *tree);

/* The value of FACT_LOWER_BOUND for a cause. */
const char *lower_bound_word(enum bound_cause cause);

/* The cause and its remedy, as a clause. Not for BOUND_NONE. */
const char *lower_bound_reason(enum bound_cause cause);

#endif
