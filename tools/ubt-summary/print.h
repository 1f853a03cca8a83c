/*
 * The parts of a summary. Each has a limit on its lines, and the limits of any one kind of summary
 * add up to 40 or less.
 */
#ifndef UBT_SUMMARY_PRINT_H
#define UBT_SUMMARY_PRINT_H

#include "common/base/units.h"
#include "common/io/page.h"
#include "common/profile/summary/summary.h"

/* The headline and the tables. */
void print_tables(struct page *page, const struct summary *summary);
/* The paragraphs under them. */
void print_paragraphs(struct page *page, const struct summary *summary);

static inline uint64_t summary_mean(const struct summary *summary, uint64_t sum)
{
    return scale_u64(sum, 1, summary->runs);
}

#endif
