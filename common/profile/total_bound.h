/*
 * Which outermost calls make up a part's total, and whether that is a lower bound or has failed. A
 * zeroed struct has seen nothing.
 */
#ifndef UBT_PROFILE_TOTAL_BOUND_H
#define UBT_PROFILE_TOTAL_BOUND_H

#include "common/profile/marks.h"
#include "common/stream/reader.h"

struct outermost_calls {
    bool has_any;
    bool replace_main; /* a filter has hidden the main call that they were in */
    uint8_t bound;
};

struct total_bound {
    ARRAY(struct outermost_calls) threads; /* without the main calls */
    bool has_main;
    bool replaces_main; /* some thread's calls do */
    struct marks of_main;
    struct marks of_hidden_main;
    struct marks of_omitted; /* other outermost calls that the stream lacks */
    uint8_t of_samples;
};

void total_bound_add_outermost(struct total_bound *total, uint32_t thread, bool is_main,
                               struct marks marks);
/* Does that for each outermost call of the run. */
void total_bound_add_calls(struct total_bound *total, const struct trace *trace,
                           const struct call_run *run);
void total_bound_add_record(struct total_bound *total, const struct trace *trace,
                            const struct record *record);
/* Releases its memory, and leaves it ready for another part. */
void total_bound_clear(struct total_bound *total);

/* The rest are for the end of the part. Whether an outermost call is no part of the total. */
bool total_bound_is_beside(const struct total_bound *total, uint32_t thread, bool is_main);
/* Those of the total of the calls. */
struct marks total_bound_marks(const struct total_bound *total);
/* The cause that no call in the stream shows: of a call or of samples that it lacks. */
enum bound_cause total_bound_unshown(const struct total_bound *total);

#endif
