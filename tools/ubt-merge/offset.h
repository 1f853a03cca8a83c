/* Finds the offset between two streams' clocks from what both show. */
#ifndef UBT_MERGE_OFFSET_H
#define UBT_MERGE_OFFSET_H

#include "tools/ubt-merge/merge.h"

/*
 * What to add to OTHER's times. Prints how well the streams then agree. Fails if they share
 * nothing, or if no offset makes them agree.
 */
int64_t find_offset(struct input *const inputs[SIDES], const struct survey surveys[SIDES]);

#endif
