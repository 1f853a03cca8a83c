/* Calls and runs in time order, as one SVG file that needs nothing else. */
#ifndef UBT_PICTURE_TIMELINE_TIMELINE_H
#define UBT_PICTURE_TIMELINE_TIMELINE_H

#include "common/profile/total_bound.h"
#include "common/schedule/schedule.h"
#include "formats/picture/page/colours.h"
#include "formats/picture/page/page.h"
#include "formats/picture/timeline/lane.h"

enum {
    TIMELINE_BOXES = 1 << 18, /* beyond this many, the resolution is doubled */
    TIMELINE_LANES = 2000,    /* beyond this many, the least busy threads are left out */
};

/* Times count from the trace's start, with the parts laid end to end. */
struct timeline {
    struct trace *trace;
    ARRAY(struct lane) lanes;
    uint64_t resolution; /* 0 while nothing is merged */
    size_t box_count;
    size_t box_limit;
    struct map by_thread;    /* lanes, by tid and first name */
    struct map by_number;    /* the other lanes, by kind and number */
    ARRAY(uint8_t) palettes; /* by label; may be short */
    bool is_lower_bound;     /* the total */
    uint64_t failed_calls;

    /* Of the current part. */
    struct total_bound total;
    uint32_t main_thread; /* of a boot, or NONE */
    struct schedule schedule;
    ARRAY(uint32_t) lane_of_thread; /* plus one */
    uint64_t latest;                /* the time of the last call or event */
    uint64_t gap_start;
    bool is_in_gap;
};

/* Their context is the timeline. */
extern const struct stream_handlers TIMELINE_HANDLERS;

/* `trace` is the one that the stream is read into. The timeline must not move afterwards. */
void timeline_init(struct timeline *timeline, struct trace *trace);
/* Once the stream is read. */
void timeline_arrange_boots(struct timeline *timeline, const struct picture_style *style);
void timeline_write(struct output *out, const struct timeline *timeline,
                    const struct picture_style *style);
/* Does nothing for the label NONE. */
void timeline_set_palette(struct timeline *timeline, uint32_t label,
                          enum picture_palette_index palette);
const struct picture_palette *timeline_palette(const struct timeline *timeline, uint32_t label);
void timeline_free(struct timeline *timeline);

#endif
