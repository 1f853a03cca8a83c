/* The parts of a timeline's page, which page.c puts in order. */
#ifndef UBT_PICTURE_TIMELINE_PARTS_H
#define UBT_PICTURE_TIMELINE_PARTS_H

#include "formats/picture/timeline/layout.h"

/* axis.c: lines through the rows, and their times as the heading's next line. */
void timeline_put_grid(const struct picture_page *page, const struct timeline_layout *layout);
void timeline_put_axis(struct picture_page *page, const struct timeline_layout *layout);

/* boxes.c: the lanes, for viewers without scripts. Returns the resolution if it merged any. */
uint64_t timeline_draw_lanes(const struct picture_page *page, const struct timeline_layout *layout);

/* data.c */
void timeline_put_data(const struct picture_page *page, const struct timeline_layout *layout);

/* summary.c: the contents of the lines of the heading. */
void timeline_put_summary(struct output *out, const struct timeline_layout *layout,
                          uint64_t resolution);
void timeline_put_highlights(struct output *out, const struct timeline_layout *layout);
/* For a timeline that has waits. */
void timeline_put_waits(struct output *out, const struct timeline_layout *layout);

#endif
