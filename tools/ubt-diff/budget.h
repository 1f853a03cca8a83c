/* How much the total, or a function's, may grow. */
#ifndef UBT_DIFF_BUDGET_H
#define UBT_DIFF_BUDGET_H

#include "common/base/patterns.h"
#include "common/profile/diff/runs.h"
#include "common/tool/tool.h"

struct budget {
    const char *text;          /* as it was typed */
    const char *limit;         /* the end of that, after any pattern */
    struct patterns functions; /* none, for the total */
    bool is_share;
    uint64_t amount; /* nanoseconds, or parts per million of the old total */
};

/* A budget applied to the total, or to one function that it matches. */
struct budget_result {
    const struct budget *budget;
    const struct change *change;
    const char *function; /* NULL for the total */
    bool is_over;
    /* Without --runs, every change is taken as real. */
    enum change_verdict verdict;
    uint64_t p;
};

/* A zeroed struct has no budgets. */
struct budgets {
    ARRAY(struct budget) list;
    bool allows_unknown;
    ARRAY(struct budget_result) results; /* those of one budget follow each other */
};

void budgets_add(struct budgets *budgets, const struct given_option *option);
/* Fills in the results. Fails if a budget cannot be applied to these traces, or matches nothing. */
void budgets_apply(struct budgets *budgets, const struct comparison *comparison);
/* Whether a budget is exceeded, or a call that it covers failed in the new trace. */
bool budgets_are_broken(const struct budgets *budgets, const struct comparison *comparison);
/* Says which are; for the total, also which functions grew most. */
void budgets_report(const struct budgets *budgets, const struct comparison *comparison);
void budgets_free(struct budgets *budgets);

static inline bool budget_is_exceeded(const struct budget_result *result)
{
    return result->is_over && result->verdict == CHANGE_REAL;
}

#endif
