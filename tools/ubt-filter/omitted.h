/*
 * The marks of calls that are not passed on: those that this filter drops, and those that the input
 * lists as omitted. They are written when the part ends, since only then is each window known.
 */
#ifndef UBT_FILTER_OMITTED_H
#define UBT_FILTER_OMITTED_H

#include "common/stream/writer.h"
#include "tools/ubt-filter/matches.h"

/* A zeroed struct is an empty list. */
struct omitted_calls {
    ARRAY(struct omitted_call) list;
    struct map places; /* by thread and site, or by cause without a site */
};

/* For a call that a stage drops. */
void omitted_add(struct omitted_calls *calls, struct omitted_call call);
/* Of a call that is hidden, only what it means for the total is kept. */
struct omitted_call omitted_without_site(const struct trace *trace, struct omitted_call call);
/* For one that the input lists, or that is clipped: applies the rules that choose among calls. */
void omitted_take(struct omitted_calls *calls, struct rule_matches *matches,
                  struct omitted_call call);
/* Writes those that can be within the windows of time, and empties the list. */
void omitted_write(struct omitted_calls *calls, const struct rule_matches *matches,
                   struct writer *writer);

#endif
