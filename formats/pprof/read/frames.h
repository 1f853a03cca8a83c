/* Defines a profile's mappings as modules, and its locations as frames when they are first used. */
#ifndef UBT_PPROF_READ_FRAMES_H
#define UBT_PPROF_READ_FRAMES_H

#include "common/stream/writer.h"
#include "formats/pprof/read/tables.h"

/* Consecutive frames: a function, and then the calls that are inlined into it. */
struct pprof_location {
    uint32_t first;
    uint32_t count;
};

struct pprof_frames;

/* The caller keeps both. */
struct pprof_frames *pprof_frames_new(const struct pprof_tables *tables, struct writer *writer);
struct pprof_location pprof_frames_of(struct pprof_frames *frames, uint64_t location_id);
void pprof_frames_free(struct pprof_frames *frames);

#endif
