#include "formats/chrome/write/samples.h"

enum {
    PERIOD_UNKNOWN = 1000000,
    /* So that a thread that seldom runs is not drawn as if it always did. */
    PERIOD_GUESS_MAX = 10000000,
};

static uint64_t period_of(const struct sampler *sampler)
{
    uint64_t shortest = UINT64_MAX;

    if (sampler->period > 0)
        return min_u64(sampler->period, TIME_MAX);
    for (size_t i = 0; i < SAMPLER_GAPS; i++)
        if (sampler->gaps[i] > 0)
            shortest = min_u64(shortest, sampler->gaps[i]);
    return shortest == UINT64_MAX ? PERIOD_UNKNOWN : min_u64(shortest, PERIOD_GUESS_MAX);
}

static void unwind(struct slices *slices, size_t depth, uint64_t time)
{
    while (slices->open.count > depth)
        slices_exit(slices, time, &(struct call){0});
}

void sampler_finish(const struct sampler *sampler, struct slices *slices)
{
    if (sampler->count > 0)
        unwind(slices, 0, add_saturating(sampler->time, period_of(sampler)));
}

void sampler_add(struct sampler *sampler, struct slices *slices, uint64_t time, uint64_t period,
                 const struct frame_list *frames, uint32_t label_if_no_frames)
{
    const struct frame *known = slices->file->trace->part.frames.items;
    const size_t depth = frames->ids.count > 0 ? frames->ids.count : 1;

    if (sampler->count > 0) {
        sampler->gaps[sampler->count % SAMPLER_GAPS] = time - sampler->time;
        if (time - sampler->time > 2 * period_of(sampler))
            sampler_finish(sampler, slices);
    }
    for (size_t i = 0; i < depth; i++) {
        const uint32_t label =
            frames->ids.count > 0 ? known[frames->ids.items[i]].label : label_if_no_frames;

        if (i < slices->open.count && slices->open.items[i].label == label)
            continue;
        unwind(slices, i, time);
        slices_enter(slices, time, label, REPAIR_NONE);
    }
    unwind(slices, depth, time);
    sampler->count++;
    sampler->time = time;
    sampler->period = period;
}
