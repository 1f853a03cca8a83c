/* The count on a folded line, as scripts print it: 12, 0.25, 1.5e+06. No floating point is used. */
#ifndef UBT_FOLDED_READ_COUNT_H
#define UBT_FOLDED_READ_COUNT_H

#include "common/base/span.h"

/* digits * 10^exponent */
struct folded_count {
    uint64_t digits;
    int exponent;
};

/* If a blank and a count end `text`, and something stands before them, takes them off. */
bool folded_take_count(struct span *text, struct folded_count *count);
/* The count times 10^decimals, rounded to nearest; UINT64_MAX if that is too large. */
uint64_t folded_count_scaled(struct folded_count count, unsigned decimals);

#endif
