/* The limits of --max, and how a trace fares against them. A zeroed struct has no limits. */
#ifndef UBT_CHECK_GATE_H
#define UBT_CHECK_GATE_H

#include "common/base/patterns.h"
#include "common/tool/options.h"
#include "tools/ubt-check/census.h"

struct limit {
    const char *text;          /* as it was typed */
    struct patterns functions; /* none for a limit on the whole */
    uint64_t time;
};

struct outcome {
    char *sentence; /* not escaped */
    bool exceeded;
};

struct gate {
    ARRAY(struct limit) limits;
    ARRAY(struct outcome) outcomes; /* for each limit, all that exceed it, or else the nearest */
    size_t exceeded;                /* limits */
};

void gate_add_limit(struct gate *gate, const struct given_option *option);
/* The profile must be finished. Fails if a limit has nothing to measure. */
void gate_judge(struct gate *gate, const struct profile *profile);
void gate_free(struct gate *gate);

#endif
