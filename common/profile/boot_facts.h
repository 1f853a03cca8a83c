/* What a boot spent on printing its log and on fixed waits, from facts that ubt-read adds. */
#ifndef UBT_PROFILE_BOOT_FACTS_H
#define UBT_PROFILE_BOOT_FACTS_H

#include "common/stream/trace.h"

/* Nanoseconds, added up over the parts that have the fact. */
struct boot_facts {
    uint64_t printing_boots;     /* how many have the next three */
    uint64_t printing_measured;  /* in the lines that announce initcalls */
    uint64_t printing_estimated; /* in all lines until init ran, those included */
    uint64_t until_init;
    uint64_t printing_avoidable; /* of the estimate, that of the boots that were not quiet */
    uint64_t countdown;
    uint64_t root_delay;
};

void boot_facts_end_part(struct boot_facts *facts, const struct trace *trace);

#endif
