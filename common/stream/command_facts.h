/* The facts that say which processes a recording of the scheduler is about. Each is a pid. */
#ifndef UBT_STREAM_COMMAND_FACTS_H
#define UBT_STREAM_COMMAND_FACTS_H

#include "common/stream/trace.h"

/* The command that the recorder started. Until its first exec, it is still the recorder's code. */
#define FACT_COMMAND_PID "command_pid"
/* Tasks other than this process and its descendants are there only as wakers and for the CPUs. */
#define FACT_FOLLOWED_PID "followed_pid"
#define FACT_RECORDER_PID "recorder_pid"

/* NONE if the current part lacks that fact. */
static inline uint32_t trace_pid_fact(const struct trace *trace, const char *key)
{
    uint64_t pid = 0;

    return span_to_decimal(trace_fact(trace, key), &pid) && pid < NONE ? (uint32_t)pid : NONE;
}

#endif
