/*
 * Holds a live stream back for a JIT map. A name must precede its frame's first use, but a JVM
 * writes its map only when it exits, and V8 may yet put another function at an address.
 */
#ifndef UBT_SYMBOLIZE_WAITING_H
#define UBT_SYMBOLIZE_WAITING_H

#include "common/io/input.h"
#include "tools/ubt-symbolize/native.h"

/* If the frame is in the JIT code of a running process, returns once a pipe's stream has ended. */
void wait_for_jit_map(struct native *native, const struct trace *trace, uint32_t frame,
                      struct input *in);

#endif
