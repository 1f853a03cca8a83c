/*
 * A part whose source gives only a sum for each stack, such as folded stacks. Each of its samples
 * stands for an unknown number of them, so only the weights mean anything.
 */
#ifndef UBT_STREAM_SUMMED_H
#define UBT_STREAM_SUMMED_H

#include "common/stream/trace.h"
#include "common/stream/writer.h"

/* Must come before the part's first type of event. */
static inline void writer_summed_samples(struct writer *writer)
{
    writer_fact(writer, "samples", "summed");
}

/* Of the current part. It searches the facts, so it is not for a hot loop. */
static inline bool trace_has_summed_samples(const struct trace *trace)
{
    return span_is(trace_fact(trace, "samples"), "summed");
}

#endif
