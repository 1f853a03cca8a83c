/*
 * Plays a jitdump forward, to tell which function was at an address at a time. A zeroed struct is
 * before the first record.
 */
#ifndef UBT_BINARY_SYMBOLS_JIT_REPLAY_H
#define UBT_BINARY_SYMBOLS_JIT_REPLAY_H

#include "formats/binary/symbols/jitdump.h"

struct jit_load {
    uint64_t time;
    uint32_t symbol; /* an index in the map's list */
};

struct jit_replay {
    ARRAY(struct jit_load) loads; /* in order of time from `next` on */
    size_t next;                  /* the first that has not been played */
    struct address_map places;    /* gives an index in the map's list */
};

/*
 * An index in the map's list, or NONE if the dump does not say. `time` must not be less than in the
 * last call. The dump may have grown since then.
 */
uint32_t jit_replay_find(struct jit_replay *replay, const struct jitdump *dump,
                         const struct jit_map *map, uint64_t address, uint64_t time);
void jit_replay_free(struct jit_replay *replay);

#endif
