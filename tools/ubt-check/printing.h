/* How much of a boot went into printing its own log, from a fact that ubt-read adds. */
#ifndef UBT_CHECK_PRINTING_H
#define UBT_CHECK_PRINTING_H

#include "common/stream/trace.h"
#include "tools/ubt-check/page.h"

/* Nanoseconds, added up over the parts that have the fact. */
struct printing {
    uint64_t boots;
    uint64_t measured;  /* in the lines that announce initcalls */
    uint64_t estimated; /* in all lines until init ran, those included */
    uint64_t until_init;
};

void printing_end_part(struct printing *printing, const struct trace *trace);
void printing_print(struct page *page, const struct printing *printing);

#endif
