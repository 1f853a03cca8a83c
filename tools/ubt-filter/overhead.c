/*
 * Subtracts the tracer's overhead from each thread's clock. The cost of a record is taken from the
 * interval before it; a shorter interval becomes 0, and the remainder is not carried over.
 */
#include "tools/ubt-filter/stage.h"

/* The overhead removed up to `time`, counting the next record's cost at the start of its gap. */
static uint64_t removed_by(const struct stage_thread *thread, uint64_t time, uint64_t cost)
{
    const uint64_t last = thread->time + thread->removed;

    return thread->removed + (thread->begun && time > last ? min_u64(time - last, cost) : 0);
}

void remove_overhead(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    const uint64_t cost = stage->matches->rules->overhead;

    for (struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->repair == REPAIR_NONE)
            thread->removed = removed_by(thread, call->time, cost);
        call->time -= thread->removed;
        thread->time = call->time;
        thread->begun = true;
    }
}

uint64_t time_without_overhead(const struct stage *stage, const struct event *event)
{
    if (event->thread >= stage->threads.count)
        return event->time;

    const uint64_t removed = removed_by(&stage->threads.items[event->thread], event->time,
                                        stage->matches->rules->overhead);
    const uint64_t start = min_u64(stage->matches->trace->part.start, event->time);

    return event->time - min_u64(removed, event->time - start);
}
