/*
 * Samples as slices, since viewers draw no stack for an instant. A sample lasts until the track's
 * next one, and the frames that the two share run on. After more than two periods without one the
 * thread is taken to have slept, and the sample lasts one period.
 */
#ifndef UBT_CHROME_WRITE_SAMPLES_H
#define UBT_CHROME_WRITE_SAMPLES_H

#include "common/stream/stacks.h"
#include "formats/chrome/write/slices.h"

enum {
    SAMPLER_GAPS = 4
};

/* A zeroed struct has seen no sample. */
struct sampler {
    uint64_t count;
    uint64_t time;               /* of the last sample */
    uint64_t period;             /* its weight if that is a time, or 0 */
    uint64_t gaps[SAMPLER_GAPS]; /* the latest between samples; 0 for none */
};

/* `period` is the time that the sample stands for, or 0 if its weight does not say. */
void sampler_add(struct sampler *sampler, struct slices *slices, uint64_t time, uint64_t period,
                 const struct frame_list *frames, uint32_t label_if_no_frames);
/* Ends the last sample, if there is one. */
void sampler_finish(const struct sampler *sampler, struct slices *slices);

#endif
