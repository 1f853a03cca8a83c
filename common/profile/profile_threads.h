/*
 * The labels of threads. With the option `by_thread`, each outermost node of a profile says which
 * thread it is of: a tree of events has a node for the thread, and a call has a label for its
 * function on that thread.
 */
#ifndef UBT_PROFILE_PROFILE_THREADS_H
#define UBT_PROFILE_PROFILE_THREADS_H

#include "common/profile/profile.h"

/* For a thread of the current part, or with `by_thread` for NONE. */
uint32_t profile_thread_label(struct profile *profile, uint32_t thread);
/* With `by_thread`, for an outermost call whose label is otherwise `inner`. */
uint32_t profile_label_on_thread(struct profile *profile, uint32_t thread, uint32_t inner);

/* The label of the thread, or NONE if the label has none. */
static inline uint32_t profile_thread_of(const struct profile *profile, uint32_t label)
{
    return label < profile->threaded.count ? profile->threaded.items[label].thread_plus_one - 1
                                           : NONE;
}

/* The label without its thread; NONE for that of a thread itself. */
static inline uint32_t profile_inner_label(const struct profile *profile, uint32_t label)
{
    return profile_thread_of(profile, label) == NONE ? label : profile->threaded.items[label].inner;
}

/* The text to show for the label of a function or of a thread. */
struct span profile_name(const struct profile *profile, uint32_t label);

#endif
