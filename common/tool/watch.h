/*
 * Monitors the consumer of a live source. A recording cannot block as a filter can, so a consumer
 * that stalls or exits ends the tool: with a message, after signals_clean_up(), and with status 2.
 */
#ifndef UBT_TOOL_WATCH_H
#define UBT_TOOL_WATCH_H

#include "common/io/output.h"

/* `stall_limit` is in nanoseconds; 0 for none. */
void watch_start(const struct output *out, uint64_t stall_limit);
/* To be called several times a second, between writes. */
void watch_check(void);
/* Removes the time limit for the rest of the output. */
void watch_allow_stalls(void);

#endif
