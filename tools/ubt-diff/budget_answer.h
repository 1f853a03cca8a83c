/* The answer to the budgets, and why it may be unknown. */
#ifndef UBT_DIFF_BUDGET_ANSWER_H
#define UBT_DIFF_BUDGET_ANSWER_H

#include "tools/ubt-diff/budget.h"

struct budget_answer {
    enum status status;
    ARRAY(char *) doubts; /* each is a reason why the outcome is unknown, with its remedy */
};

/* With --strict, fails if the outcome is unknown. Without a budget, the status is 0. */
struct budget_answer budget_answer_find(const struct budgets *budgets,
                                        const struct comparison *comparison);
void budget_answer_report(const struct budget_answer *answer, const struct budgets *budgets,
                          const struct comparison *comparison);
void budget_answer_free(struct budget_answer *answer);

#endif
