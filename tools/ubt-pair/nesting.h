/*
 * The calls of one thread that have started. Entries are held back until the outermost call ends,
 * so that a start whose end never comes can be cut short. A zeroed struct has none; set `thread`.
 */
#ifndef UBT_PAIR_NESTING_H
#define UBT_PAIR_NESTING_H

#include "common/stream/writer.h"

enum {
    /* When a thread holds so many entries and exits, they are written. */
    HELD_MAX = 2048
};

struct started_call {
    uint64_t key;
    uint32_t pair;
    uint32_t type;  /* of its start event */
    uint32_t place; /* of its entry in `held`; NONE once that is written */
    bool has_key;
};

struct started_calls {
    struct started_call *items;
    size_t count, capacity;
};

struct held_call {
    uint64_t time;
    uint32_t site;
    uint32_t cpu;
    uint8_t kind;
    uint8_t repair;
    uint8_t bound;
};

struct nesting {
    uint32_t thread;           /* in the output */
    struct started_calls open; /* outermost first */
    ARRAY(struct held_call) held;
    struct held_call last_written;
};

void nesting_enter(struct nesting *nesting, struct writer *writer, struct started_call call,
                   struct held_call entry);
/* Ends the innermost call. */
void nesting_exit(struct nesting *nesting, struct writer *writer, struct held_call exit);
/* Takes out the open call at this level, whose entry must still be held, and returns the entry. */
struct held_call nesting_remove(struct nesting *nesting, size_t level);
/*
 * These give the innermost call's callees to its caller. The first leaves the call out, and the
 * second gives it a lower bound of 0. If its entry is already written, they instead end it at the
 * last entry or exit inside it, as a lower bound.
 */
void nesting_leave_out(struct nesting *nesting, struct writer *writer);
void nesting_end_at_start(struct nesting *nesting, struct writer *writer);
/* The latest entry or exit; all 0 if there is none. */
struct held_call nesting_last(const struct nesting *nesting);
void nesting_free(struct nesting *nesting);

void held_call_write(const struct held_call *call, struct writer *writer, uint32_t thread);

#endif
