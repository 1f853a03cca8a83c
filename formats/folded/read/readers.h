/* Folded stacks and stack maps as samples that have a weight, and no time. */
#ifndef UBT_FOLDED_READ_READERS_H
#define UBT_FOLDED_READ_READERS_H

#include "formats/reader.h"

extern const struct reader FOLDED_READER;
extern const struct reader STACK_MAP_READER;

#endif
