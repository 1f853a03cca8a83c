/* Calls and runs in time order, as one SVG file that needs nothing else. */
#ifndef UBT_PICTURE_TIMELINE_TIMELINE_H
#define UBT_PICTURE_TIMELINE_TIMELINE_H

#include "common/profile/total_bound.h"
#include "common/schedule/schedule.h"
#include "formats/picture/page/colours.h"
#include "formats/picture/page/page.h"
#include "formats/picture/timeline/lane.h"
#include "formats/picture/timeline/tasks.h"
#include "formats/picture/timeline/waits.h"

enum {
    TIMELINE_BOXES = 1 << 18,      /* beyond this many, the resolution is doubled */
    TIMELINE_TASK_BOXES = 1 << 17, /* the same with tasks, whose boxes take more bytes */
    TIMELINE_LANES = 2000,         /* beyond this many, the least busy threads are left out */
};

struct timeline_options {
    bool shows_tasks;  /* in place of waits and of most threads' calls */
    bool stacks_parts; /* each has lanes of its own, and starts at 0 */
};

/* Times count from the trace's start, with the parts laid end to end unless they are stacked. */
struct timeline {
    struct trace *trace;
    struct timeline_options options;
    ARRAY(struct lane) lanes;
    uint64_t resolution; /* 0 while nothing is merged */
    size_t box_count;
    size_t box_limit;
    struct map by_thread;    /* lanes, by tid and first name */
    struct map by_number;    /* the other lanes, by kind and number */
    ARRAY(uint8_t) palettes; /* by label; may be short */
    bool is_lower_bound;     /* the total */
    uint64_t failed_calls;
    struct timeline_waits waits;

    /* Of the current part. */
    struct total_bound total;
    uint32_t main_thread; /* of a boot, or NONE */
    uint32_t path_thread; /* of a critical path, or NONE */
    struct schedule schedule;
    struct timeline_tasks tasks;
    ARRAY(uint32_t) lane_of_thread; /* plus one */
    uint64_t latest;                /* the time of the last call or event */
    uint64_t gap_start;
    bool is_in_gap;
};

/* Their context is the timeline. */
extern const struct stream_handlers TIMELINE_HANDLERS;

/* `trace` is the one that the stream is read into. The timeline must not move afterwards. */
void timeline_init(struct timeline *timeline, struct trace *trace, struct timeline_options options);
/* Once the stream is read. */
void timeline_arrange(struct timeline *timeline, const struct picture_style *style);
void timeline_write(struct output *out, const struct timeline *timeline,
                    const struct picture_style *style);
/* Does nothing for the label NONE. */
void timeline_set_palette(struct timeline *timeline, uint32_t label,
                          enum picture_palette_index palette);
const struct picture_palette *timeline_palette(const struct timeline *timeline, uint32_t label);
void timeline_free(struct timeline *timeline);

/* For the module's own files. */

/* Of a time in the current part. */
static inline uint64_t timeline_time(const struct timeline *timeline, uint64_t time)
{
    return trace_elapsed(timeline->trace, time) -
           (timeline->options.stacks_parts ? timeline->trace->earlier_parts : 0);
}

/* Of the current part's lanes. */
static inline uint32_t timeline_section(const struct timeline *timeline)
{
    return timeline->options.stacks_parts ? (uint32_t)timeline->trace->part_count : 0;
}

/* Returns its index. Adding a lane moves the others. */
uint32_t timeline_add_lane(struct timeline *timeline, enum lane_kind kind, uint32_t number);
void timeline_add_box(struct timeline *timeline, struct lane *lane, struct lane_box box);
/* Fills the time after the lane's last box. */
void timeline_add_unknown_until(struct timeline *timeline, struct lane *lane, uint64_t time);

#endif
