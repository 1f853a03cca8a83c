/* What each cause of a lower bound means for other calls, and what to tell the user of it. */
#ifndef UBT_STREAM_BOUNDS_H
#define UBT_STREAM_BOUNDS_H

#include "common/stream/format.h"

/* Whether the callers are too short by the same time. If not, they include it. */
bool bound_affects_callers(enum bound_cause cause);
/* Whether the call may have gone on after the trace's end. */
bool bound_is_open_ended(enum bound_cause cause);
/* For scripts: "handoff". Empty for BOUND_NONE. */
const char *bound_key(enum bound_cause cause);
/* BOUND_NONE if the text is no key. */
enum bound_cause bound_of_key(struct span key);
/* For people: the cause and its remedy, as a clause. Not for BOUND_NONE. */
const char *bound_reason(enum bound_cause cause);
/*
 * Of two causes of one figure, the one to keep: the first, unless only the second affects callers.
 */
enum bound_cause bound_combine(enum bound_cause first, enum bound_cause second);

#endif
