/* Finds the steps that both streams have, so that each is written once. */
#ifndef UBT_MERGE_DUPLICATES_H
#define UBT_MERGE_DUPLICATES_H

#include "tools/ubt-merge/merge.h"

/* Sets `is_dropped` in one step of each pair, and `failed` in the other if either failed. */
void drop_duplicates(struct survey surveys[SIDES], int64_t shift);

#endif
