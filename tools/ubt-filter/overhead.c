/*
 * Takes the tracer's own cost out of each thread's clock. The cost of a record lies in the gap
 * before it; a gap that is shorter shrinks to nothing, and no debt is carried on.
 */
#include "tools/ubt-filter/stage.h"

/* What is lost by `time`, if the next record is charged for at the start of its gap. */
static uint64_t removed_by(const struct track *track, uint64_t time, uint64_t cost)
{
    const uint64_t last = track->time + track->removed;

    return track->removed + (track->begun && time > last ? min_u64(time - last, cost) : 0);
}

void remove_overhead(struct stage *stage, struct track *track, struct call_run *run)
{
    const uint64_t cost = stage->verdicts->rules->overhead;

    for (struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->repair == REPAIR_NONE)
            track->removed = removed_by(track, call->time, cost);
        call->time -= track->removed;
        track->time = call->time;
        track->begun = true;
    }
}

uint64_t time_without_overhead(const struct stage *stage, const struct event *event)
{
    if (event->thread >= stage->tracks.count)
        return event->time;

    const uint64_t removed = removed_by(&stage->tracks.items[event->thread], event->time,
                                        stage->verdicts->rules->overhead);
    const uint64_t start = min_u64(stage->verdicts->trace->part.start, event->time);

    return event->time - min_u64(removed, event->time - start);
}
