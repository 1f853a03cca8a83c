/* The labels of a profile whose options ask for lines or files. */
#ifndef UBT_PROFILE_PROFILE_LINES_H
#define UBT_PROFILE_PROFILE_LINES_H

#include "common/profile/profile.h"

/* For a frame of an event's stack, whose label is otherwise `function`. */
uint32_t profile_line_label(struct profile *profile, uint32_t function, uint32_t frame);
/* The frame's source file, or without one its module in brackets. */
uint32_t profile_file_label(struct profile *profile, uint32_t frame);
/* That of the site's function, or as the options ask, of its file or the line that calls it. */
uint32_t profile_site_label(struct profile *profile, uint32_t site);
/* What any label of the profile's trees stands for. The function of a thread's is NONE. */
struct labelled_line profile_line_of(const struct profile *profile, uint32_t label);

#endif
