/*
 * V8's CPU profiles: a tree of nodes, the node of each sample, and the times between samples. A
 * .cpuprofile is one chunk of these, and a trace has one in each ProfileChunk event.
 */
#ifndef UBT_CHROME_READ_CPU_PROFILE_H
#define UBT_CHROME_READ_CPU_PROFILE_H

#include "common/stream/arguments.h"
#include "formats/encoding/json/read.h"
#include "formats/tracks/log.h"

struct v8_node {
    uint32_t id;
    uint32_t frame; /* NONE for the root */
    uint64_t hits;
};

struct v8_link {
    uint32_t parent;
    uint32_t child;
};

struct v8_chunk {
    struct track_log *log;
    ARRAY(struct v8_node) nodes;
    ARRAY(struct v8_link) links;
    ARRAY(uint32_t) samples;
    ARRAY(int64_t) deltas; /* in nanoseconds */
    struct output function;
};

struct v8_profile {
    uint32_t track;
    int64_t time;      /* the sum of the deltas */
    struct map frames; /* these three by node: one more than its frame, or 0 for the root */
    struct map parents;
    struct map stacks;
    bool has_sample;
    struct track_record sample; /* the last, which lasts until the next one */
};

/* These read the value of `key`, which has been entered, if it is a part of a profile. */
bool v8_read_list(struct v8_chunk *chunk, struct json *json, struct span key);
/* For a member of an event's args.data. */
bool v8_read_event_data(struct v8_chunk *chunk, struct json *json, struct span key,
                        enum json_kind kind);

static inline void v8_chunk_clear(struct v8_chunk *chunk)
{
    chunk->nodes.count = chunk->links.count = chunk->samples.count = chunk->deltas.count = 0;
}

void v8_chunk_free(struct v8_chunk *chunk);

/* Adds a chunk's samples to its log. Returns how many have no node or no time. */
uint64_t v8_profile_add(struct v8_profile *profile, const struct v8_chunk *chunk);
/* For a profile without times: adds each node's count of hits as one sample, at time 0. */
void v8_profile_add_hits(struct v8_profile *profile, const struct v8_chunk *chunk);
/* Adds the last sample, which lasts until `end` if that is later, and releases the profile. */
void v8_profile_finish(struct v8_profile *profile, struct track_log *log, int64_t end);

#endif
