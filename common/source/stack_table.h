/* A writer's table of stacks, so that each is defined once. Set `writer` in a zeroed struct. */
#ifndef UBT_SOURCE_STACK_TABLE_H
#define UBT_SOURCE_STACK_TABLE_H

#include "common/stream/writer.h"

enum {
    STACKS_PER_TRIM_MAX = 48
};

/* A frame, and the stack that ends with it. */
struct stack_level {
    uint32_t frame;
    uint32_t stack;
};

struct stack_table {
    struct writer *writer;
    /*
     * Most stacks are defined right after their parent. Those need no hashing: by the parent's id,
     * this has their frame plus one, and otherwise 0.
     */
    ARRAY(uint32_t) next_frames;
    struct map stacks;              /* the others, by parent and frame */
    ARRAY(struct stack_level) last; /* of stack_table_whole() */
    size_t count;
    uint64_t resets; /* the writer's, as of these tables */
};

/* `parent`, or NONE, with the frame on top. NONE if that is not defined yet. */
uint32_t stack_table_find(const struct stack_table *table, uint32_t parent, uint32_t frame);

/*
 * `parent`, or NONE, with these frames on top, root first. The stacks that this defines have
 * consecutive ids. The caller keeps within DEPTH_MAX.
 */
uint32_t stack_table_extend(struct stack_table *table, uint32_t parent, const uint32_t *frames,
                            size_t count);

/* The same for an event's whole stack. It trims the table first. */
uint32_t stack_table_whole(struct stack_table *table, const uint32_t *frames, size_t count);

/* Puts frames that came leaf first in the order that the table takes. Returns them. */
uint32_t *frames_root_first(uint32_t *frames, size_t count);

/* Frames, root first, that are yet to be put on top of a stack. */
struct stack_path {
    uint32_t stack;
    const uint32_t *frames;
    size_t count;
};

/*
 * Advances each path past the frames whose stacks already exist. The paths advance together, one
 * frame at a time, so that their cache misses overlap.
 */
void stack_table_follow(const struct stack_table *table, struct stack_path *paths, size_t count);

/* A hint that `parent` is about to be extended by `frame`. */
static ALWAYS_INLINE void stack_table_prefetch(const struct stack_table *table, uint32_t parent,
                                               uint32_t frame)
{
    if (parent < table->next_frames.count)
        PREFETCH(&table->next_frames.items[parent]);
    map_prefetch(&table->stacks, pair_key(parent, frame));
}

/*
 * Call between events, at least once for every STACKS_PER_TRIM_MAX. If the table has grown large,
 * empties it to bound every stage's memory, and returns true: the ids given so far are then
 * invalid. It also returns true if another user of the writer has reset the stacks.
 */
bool stack_table_trim(struct stack_table *table);
void stack_table_free(struct stack_table *table);

#endif
