/*
 * The perf-PID.map that a JIT compiler writes: lines of a start and a size, in hexadecimal, and a
 * name. The compiler reuses memory, and the map does not say when, so an address that lines of
 * different functions cover has no name. A zeroed struct is an empty map.
 */
#ifndef UBT_BINARY_SYMBOLS_JIT_MAP_H
#define UBT_BINARY_SYMBOLS_JIT_MAP_H

#include "common/io/input.h"
#include "common/source/address_map.h"
#include "common/source/symbols.h"

struct jit_map {
    ARRAY(struct symbol) list;
    struct address_map places;  /* gives an index in `list`: the last that covers the address */
    struct address_map renamed; /* where different names overlap */
    struct address_map reused;  /* the part of that where they are of different functions */
    struct pool names;
    uint64_t size;      /* of the file when it was last read */
    uint64_t resume;    /* after its last whole line */
    size_t whole_count; /* the symbols before `resume` */
};

/* After the first, from the most certain to the least. */
enum jit_listing {
    JIT_UNLISTED,
    JIT_ONE_NAME,
    JIT_SEVERAL_TIERS, /* of one function in V8; the name has ? in place of the tier's mark */
    JIT_SEVERAL_FUNCTIONS,
    JIT_PERHAPS_REPLACED, /* in a jitdump whose later records are lost */
};

struct jit_match {
    enum jit_listing listing;
    struct symbol symbol; /* if jit_match_has_name(); the name lasts as long as the map */
};

/* Whether a file has the name of such a map. */
bool jit_map_is_named(struct span path);
/* Reads what the seekable file has gained since the last call; its writer may still be running. */
void jit_map_update(struct jit_map *map, struct input *in);
/* For a reader of another format, which adds symbols and then finishes. Names are in `names`. */
void jit_map_add(struct jit_map *map, struct symbol symbol);
void jit_map_finish(struct jit_map *map);
struct jit_match jit_map_find(struct jit_map *map, uint64_t address);
void jit_map_free(struct jit_map *map);

static inline bool jit_match_has_name(const struct jit_match *match)
{
    return match->listing == JIT_ONE_NAME || match->listing == JIT_SEVERAL_TIERS;
}

#endif
