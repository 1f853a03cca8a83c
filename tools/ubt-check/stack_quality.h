/* How far the stacks of samples can be trusted. A zeroed struct has seen none. */
#ifndef UBT_CHECK_STACK_QUALITY_H
#define UBT_CHECK_STACK_QUALITY_H

#include "common/io/page.h"
#include "common/stream/trace.h"

struct chain_counts {
    uint64_t samples;    /* with a frame in user code */
    uint64_t callerless; /* those of them with no caller there */
};

struct stack_quality {
    uint64_t samples;
    uint64_t nameless;          /* their innermost frame has no symbol */
    struct chain_counts chains; /* of the parts that were recorded with frame pointers */

    /* Of the current part. */
    struct chain_counts part;
    bool has_chains;
    uint64_t earlier_copies; /* stack copies in the parts before, unwound or not */
};

void stack_quality_take(struct stack_quality *quality, const struct trace *trace,
                        const struct event *sample);
void stack_quality_end_part(struct stack_quality *quality, const struct trace *trace);

void stack_quality_print(struct page *page, const struct stack_quality *quality,
                         const struct trace *trace);
/* Whether stack_quality_print() has said what this finding says. */
bool stack_quality_shows(const struct finding *finding);
/* For a trace without damage: "sound", with any reservation. */
const char *stack_quality_verdict(const struct stack_quality *quality, const struct trace *trace);

#endif
