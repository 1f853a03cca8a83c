/* What a timeline makes of a critical path, whose shape is in ubt-path(1). */
#ifndef UBT_PICTURE_TIMELINE_PATH_H
#define UBT_PICTURE_TIMELINE_PATH_H

#include "formats/picture/timeline/timeline.h"

bool timeline_is_path_site(struct trace *trace, uint32_t site);
/* Gives the box of a call that has ended its state and its details. */
void timeline_describe_path_step(struct trace *trace, const struct call *call,
                                 struct lane_box *box);
/* Marks the units and the tasks that are on a path, in the lanes beside it. */
void timeline_mark_path(struct timeline *timeline, const struct lane *path);
/*
 * Adds to `steps` the stretches that are worth naming, each with the state that took most of it.
 * They do not overlap.
 */
void timeline_find_path_steps(struct trace *trace, const struct lane *path, struct lane *steps);

#endif
