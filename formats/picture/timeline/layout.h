/* Which lanes of a timeline are shown, in what order, and in which rows. */
#ifndef UBT_PICTURE_TIMELINE_LAYOUT_H
#define UBT_PICTURE_TIMELINE_LAYOUT_H

#include "formats/picture/timeline/timeline.h"

enum {
    MILESTONE_ROWS = 4,
    MOST_INDENT = 8, /* of a task's name, in levels */
};

struct shown_lane {
    const struct lane *lane;
    uint32_t *order; /* from lane_outer_first() */
    uint32_t title;  /* a label, which has the row before the first; or NONE */
    uint64_t start;
    uint64_t group_start; /* of the first lane that it stands together with */
    uint64_t busy;
    uint64_t first_row;
    uint32_t rows;
};

struct timeline_layout {
    const struct timeline *timeline;
    struct trace *trace;
    ARRAY(struct shown_lane) lanes;
    size_t lanes_left_out;
    uint64_t origin; /* the time at the left edge */
    uint64_t extent; /* at least 1 */
    uint64_t rows;
};

struct timeline_layout timeline_lay_out(const struct timeline *timeline);
void timeline_free_layout(struct timeline_layout *layout);

/* `place` is the box's in the lane's order. Milestones alternate rows, to leave room for labels. */
static inline uint64_t timeline_row(const struct shown_lane *shown, const struct lane_box *box,
                                    size_t place)
{
    return shown->first_row +
           (shown->lane->kind == LANE_MILESTONES ? place % MILESTONE_ROWS : box->depth);
}

#endif
