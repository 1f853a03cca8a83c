/*
 * The perf-PID.map that a JIT compiler writes: lines of a start and a size, in hexadecimal, and a
 * name. Code is replaced, so later lines win. A zeroed struct is an empty map.
 */
#ifndef UBT_BINARY_SYMBOLS_JIT_MAP_H
#define UBT_BINARY_SYMBOLS_JIT_MAP_H

#include "common/io/input.h"
#include "common/source/address_map.h"
#include "common/source/symbols.h"

struct jit_map {
    ARRAY(struct symbol) list;
    struct address_map places; /* gives an index in `list` */
    struct pool names;
    uint64_t size;   /* of the file when it was last read */
    uint64_t resume; /* after its last whole line */
};

/* Whether a file has the name of such a map. */
bool jit_map_is_named(struct span path);
/* For a reader of another format, which then finishes `places`. The name must be in `names`. */
void jit_map_add(struct jit_map *map, struct symbol symbol);
/* Reads what the seekable file has gained since the last call; its writer may still be running. */
void jit_map_update(struct jit_map *map, struct input *in);
/* Good until the next update, though its name stays. NULL if no line covers the address. */
const struct symbol *jit_map_find(const struct jit_map *map, uint64_t address);
/* Whether a symbol, which may be NULL, is from a last line that has no line end yet. */
bool jit_map_is_unfinished(const struct jit_map *map, const struct symbol *symbol);
void jit_map_free(struct jit_map *map);

#endif
