/*
 * Writes slices as nested calls. A track is a thread. A slice that cannot nest there, or that is
 * asynchronous, goes to a further thread of the same name, called a lane, and keeps its length.
 */
#ifndef UBT_TRACKS_NESTING_H
#define UBT_TRACKS_NESTING_H

#include "formats/tracks/record.h"
#include "formats/tracks/stacks.h"

struct track_nesting;

struct track_clock {
    uint64_t offset; /* added to a record's time, modulo 2^64, gives the stream's */
    int64_t end;     /* of the trace */
};

/* The caller keeps `stacks` and `owners`, which has an item for each of `count` tracks. */
struct track_nesting *track_nesting_new(struct writer *writer, struct track_stacks *stacks,
                                        const struct track_owner *owners, size_t count,
                                        struct track_clock clock);
/* A slice, or an end that closes none. They come by their starts, the outer first. */
void track_nesting_add(struct track_nesting *nesting, struct track_record *slice,
                       struct span arguments);
/* The stack of the slices that enclose an event, on a track that holds frames. */
uint32_t track_nesting_stack(struct track_nesting *nesting, const struct track_record *event);
/* A track's thread in the stream. NONE for a track of which nothing is known. */
uint32_t track_nesting_thread(struct track_nesting *nesting, uint32_t track);
/* Closes every slice, and releases `nesting`. */
void track_nesting_finish(struct track_nesting *nesting);

#endif
