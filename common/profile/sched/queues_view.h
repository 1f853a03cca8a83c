/*
 * The latency, depth and slices of each dispatch queue or layer of sched_ext. scxtop measures these
 * itself, so the view reads the stream without a schedule, and lost events do not affect it.
 */
#ifndef UBT_PROFILE_SCHED_QUEUES_VIEW_H
#define UBT_PROFILE_SCHED_QUEUES_VIEW_H

#include "common/base/intervals.h"
#include "common/profile/durations.h"
#include "common/stream/reader.h"

/* The kernel's own dispatch queues. */
#define DSQ_BUILT_IN (UINT64_C(1) << 63)
#define DSQ_INVALID DSQ_BUILT_IN
#define DSQ_LOCAL_ON (UINT64_C(3) << 62)

/* A figure is 0 if the count above it is. */
struct queue_row {
    uint64_t id;
    struct duration_summary latency;
    uint64_t latency_mean;
    uint64_t depths; /* how many were measured */
    uint64_t depth_mean, depth_max;
    uint64_t slices;
    uint64_t used_mean, used, given;
};

struct queues_view;

/* Their context is the view. */
extern const struct stream_handlers QUEUES_VIEW_HANDLERS;

/* Takes only the events of `cpus`, unless that is empty. Both pointers must outlive it. */
struct queues_view *queues_view_new(const struct trace *trace, const struct intervals *cpus,
                                    bool by_layer);
/* Once, after the last part. Sorts the rows by id, and returns their number. */
size_t queues_view_finish(struct queues_view *view);
const struct queue_row *queues_view_row(const struct queues_view *view, size_t index);
/* Accepts NULL. */
void queues_view_free(struct queues_view *view);

#endif
