/*
 * Where a tool's result goes: standard output, a device or FIFO written in place, or a file that
 * appears whole or not at all. A process has one.
 */
#ifndef UBT_TOOL_RESULT_H
#define UBT_TOOL_RESULT_H

#include "common/io/output.h"

/* Whether `path` means standard output, as NULL and "-" do. */
bool result_is_standard(const char *path);
struct output result_open(const char *path);
/* Flushes, closes and puts the file in its place. */
void result_commit(struct output *out);
/* Removes what was written so far, if it can. Safe in a signal handler. */
void result_abandon(void);

#endif
