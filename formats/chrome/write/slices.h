/*
 * The nested slices of one track. Each is one complete (X) event, because DevTools pairs B and E
 * events on one stack for all threads, which breaks when threads overlap. Viewers derive nesting
 * from the times alone, and get it wrong where two are equal, or where a start plus a duration
 * rounds up as a double. So no two times on a track are equal: a tie moves the later one by a
 * picosecond, which disappears when rounded to nanoseconds.
 */
#ifndef UBT_CHROME_WRITE_SLICES_H
#define UBT_CHROME_WRITE_SLICES_H

#include "formats/chrome/write/json.h"

struct slice {
    struct chrome_time start;
    struct chrome_time end;
    uint32_t label;
    uint8_t start_repair; /* enum call_repair */
    uint8_t end_repair;
    uint8_t bound; /* enum bound_cause */
    bool failed;
    uint32_t arguments_start; /* in the track's `arguments` */
    uint32_t arguments_size;
};

/* Set the first three, and zero the rest. Times are from the trace's start, and never go back. */
struct slices {
    struct chrome_file *file;
    struct chrome_place place;
    const char *category;
    struct chrome_time last;
    ARRAY(struct slice) open;  /* outermost first */
    ARRAY(struct slice) ended; /* at `end_time`, and not yet written */
    struct output arguments;   /* of the slices in `ended` */
    uint64_t end_time;
};

/* The time to write for what comes next on the track. */
struct chrome_time slices_next_time(struct slices *slices, uint64_t time);
void slices_enter(struct slices *slices, uint64_t time, uint32_t label, enum call_repair repair);
/* Of `exit`, only the repair and the outcome count. */
void slices_exit(struct slices *slices, uint64_t time, const struct call *exit);
/* On a track where nothing nests: begins a whole slice's event, for the caller to end. */
void slices_begin_unnested(struct slices *slices, uint64_t start, uint64_t end, struct span name);
/* Once none is open: writes what is left, and releases the memory. */
void slices_finish(struct slices *slices);

#endif
