/* The limits of --max, and whether a trace is within them. A zeroed struct has no limits. */
#ifndef UBT_CHECK_LIMIT_CHECK_H
#define UBT_CHECK_LIMIT_CHECK_H

#include "common/base/patterns.h"
#include "common/tool/options.h"
#include "tools/ubt-check/counts.h"

struct limit {
    const char *text;          /* as it was typed */
    struct patterns functions; /* none for a limit on the whole */
    uint64_t time;
};

/* From the best to the worst. */
enum outcome_kind {
    OUTCOME_WITHIN,
    OUTCOME_UNKNOWN,     /* within the limit, but the time is a lower bound */
    OUTCOME_CALL_FAILED, /* a call did */
    OUTCOME_OVER,
};

struct limit_outcome {
    char *sentence; /* not escaped */
    enum outcome_kind kind;
};

struct limit_check {
    ARRAY(struct limit) limits;
    bool allows_unknown;
    /* For each limit: all that failed or are over it, else the greatest lower bound, else the
     * greatest time. */
    ARRAY(struct limit_outcome) outcomes;
    size_t exceeded; /* limits, each counted by its worst outcome */
    size_t failed;
    size_t unknown;
};

void limit_check_add(struct limit_check *check, const struct given_option *option);
/* The counts must be finished. Fails if a limit has nothing to measure. */
void limit_check_run(struct limit_check *check, const struct trace_counts *counts);
void limit_check_free(struct limit_check *check);

#endif
