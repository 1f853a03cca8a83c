/*
 * The names, frames and stacks of a trace that is read whole before it is written. Each is defined
 * in the stream when it is first used there. A zeroed struct is an empty one.
 */
#ifndef UBT_TRACKS_STACKS_H
#define UBT_TRACKS_STACKS_H

#include "common/source/stack_table.h"

/* Texts are ids in `names`. */
struct track_frame {
    uint64_t address;
    uint32_t module; /* these three may be NONE */
    uint32_t name;
    uint32_t file;
    uint32_t line; /* 0 if unknown */
};

struct track_stack {
    uint32_t parent;
    uint32_t frame;
    uint32_t depth;
    uint32_t written;     /* its id in the stream */
    uint64_t written_for; /* one more than the writer's stack_resets then */
};

struct track_stacks {
    struct names names;
    struct names modules; /* the bytes of each are its key */
    struct names frames;
    ARRAY(struct track_stack) list;
    struct map places;
    /* Ids in the stream, by the ids here. */
    struct map written_modules, written_frames;
    ARRAY(uint32_t) sites; /* plus one, by name */
    struct stack_table table;
    ARRAY(uint32_t) path;
};

uint32_t track_stacks_module(struct track_stacks *stacks, enum module_kind kind, struct span path,
                             struct span build_id);
uint32_t track_stacks_frame(struct track_stacks *stacks, struct track_frame frame);
/* A frame of which only the name is known. */
uint32_t track_stacks_named_frame(struct track_stacks *stacks, uint32_t name);
/* `parent` may be NONE. Fails beyond DEPTH_MAX frames. */
uint32_t track_stacks_extend(struct track_stacks *stacks, uint32_t parent, uint32_t frame);

/* These return ids in the stream. `stack` may be NONE. */
uint32_t track_stacks_write(struct track_stacks *stacks, struct writer *writer, uint32_t stack);
uint32_t track_stacks_site(struct track_stacks *stacks, struct writer *writer, uint32_t name);
void track_stacks_free(struct track_stacks *stacks);

/* Empty for NONE. */
static inline struct span track_stacks_text(const struct track_stacks *stacks, uint32_t name)
{
    return name == NONE ? (struct span){0} : names_text(&stacks->names, name);
}

#endif
