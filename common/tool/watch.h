/*
 * Watches the reader of a live source. A recording cannot wait for it as a filter can, so one that
 * stalls or goes away ends the tool: with a message, after signals_clean_up(), and with status 2.
 */
#ifndef UBT_TOOL_WATCH_H
#define UBT_TOOL_WATCH_H

#include "common/io/output.h"

/* `stall_limit` is in nanoseconds; 0 for none. */
void watch_start(const struct output *out, uint64_t stall_limit);
/* To be called several times a second, between writes. */
void watch_check(void);
/* The rest of the output may take as long as the reader likes. */
void watch_allow_stalls(void);

#endif
