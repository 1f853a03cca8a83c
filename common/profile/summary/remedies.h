/* Known causes of a slow boot, and what each cost. tests/cut/remedies.bats tries every remedy. */
#ifndef UBT_PROFILE_SUMMARY_REMEDIES_H
#define UBT_PROFILE_SUMMARY_REMEDIES_H

#include "common/profile/summary/summary.h"

enum {
    REMEDIES_MAX = 4
};

struct remedy {
    uint64_t cost; /* the sum over all runs */
    const char *cause;
    const char *change;
};

/* Those that cost 1% of the boot or more, the costliest first. Returns how many there are. */
size_t summary_remedies(const struct summary *summary, struct remedy remedies[REMEDIES_MAX]);

#endif
