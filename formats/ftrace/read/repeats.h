/* The option func-no-repeats records a run of calls of one function as one, and then a count. */
#ifndef UBT_FTRACE_READ_REPEATS_H
#define UBT_FTRACE_READ_REPEATS_H

#include "common/stream/writer.h"

/* Only the last repeat has a time, so all get that time, as far as the order of events allows. */
static inline void write_function_repeats(struct writer *writer, struct event event, uint64_t count,
                                          uint64_t last_time)
{
    event.time = max_u64(min_u64(last_time, event.time), writer->part.event_time);
    event.repaired = true;
    for (uint64_t i = 0; i < count; i++)
        writer_event(writer, &event);
}

#endif
