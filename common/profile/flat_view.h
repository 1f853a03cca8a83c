/*
 * The flat view of a measure: a sorted row for each function, or for each function and line if the
 * profile's options ask for lines. A function that is only in a function list has a row too.
 */
#ifndef UBT_PROFILE_FLAT_VIEW_H
#define UBT_PROFILE_FLAT_VIEW_H

#include "common/profile/call_durations.h"
#include "common/profile/flat.h"
#include "common/profile/row_order.h"

struct flat_view_row {
    struct flat_row sums;
    struct span name;        /* of the function */
    struct source_line line; /* its number is 0 if there is none */
    uint64_t listed_calls;   /* in function lists; 0 if those cannot be compared with the calls */
    bool has_durations;      /* and so the figures below */
    uint64_t mean, min, median, p99, max;
};

struct flat_view;

/*
 * The profile must be finished, and the arguments must outlive the view. Fails if `key` is a figure
 * per call and the measure is of events.
 */
struct flat_view *flat_view_new(const struct profile *profile, const struct measure *measure,
                                const struct call_durations *durations, enum sort_key key);
/* The same for rows from selection.h, which it takes over. They have no figures per call. */
struct flat_view *flat_view_of_rows(const struct profile *profile, const struct measure *measure,
                                    struct flat rows, enum sort_key key);
size_t flat_view_count(const struct flat_view *view);
struct flat_view_row flat_view_row(const struct flat_view *view, size_t index);
/* Whether a function list has more calls of some function than were traced. */
bool flat_view_lists_more_calls(const struct flat_view *view);
/* Accepts NULL. */
void flat_view_free(struct flat_view *view);

#endif
