/*
 * Sorts records that come in any order, and may not fit in memory, keeping the order of equal
 * keys. Beyond a few megabytes they go to a scratch file in sorted runs, which are then merged.
 */
#ifndef UBT_SOURCE_SORTER_H
#define UBT_SOURCE_SORTER_H

#include "common/base/span.h"

struct sorter;

struct sorter *sorter_new(void);
/* Room for a record of under 2 GiB, not aligned, to be filled before the next call. */
uint8_t *sorter_add(struct sorter *sorter, uint64_t key, size_t size);
/* Ends the adding. */
void sorter_sort(struct sorter *sorter);
/* The least key. False if no record is left. */
bool sorter_peek(const struct sorter *sorter, uint64_t *key);
/* Takes the record of that key. Its bytes are valid until the next one is taken. */
struct span sorter_take(struct sorter *sorter);
/* Accepts NULL. */
void sorter_free(struct sorter *sorter);

#endif
