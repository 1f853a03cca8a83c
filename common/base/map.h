/*
 * The hash table: 64-bit keys to 32-bit values, which are mostly indexes into an array. A zeroed
 * struct is an empty map. The hash is seeded anew in each process, so no file can be made to
 * collide; nothing can walk a map, so the seed never shows in any output.
 */
#ifndef UBT_BASE_MAP_H
#define UBT_BASE_MAP_H

#include "common/base/hash.h"

struct map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 in a free slot */
};

struct map {
    struct map_slot *slots;
    size_t mask;
    size_t count;
    uint64_t seed;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)(hash_mix(key ^ map->seed) >> 32) & map->mask;
}

/* The slot that holds `key`, or the free one where it belongs. The map must have slots. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
    size_t index = map_home(map, key);

    while (map->slots[index].key != key && map->slots[index].value_plus_one != 0)
        index = (index + 1) & map->mask;
    return &map->slots[index];
}

/* NONE if the key is absent. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->slots ? map_probe(map, key)->value_plus_one - 1 : NONE;
}

/*
 * A hint that `key` will be wanted soon. Unless it is inlined early, gcc removes it as dead code.
 */
static ALWAYS_INLINE void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->slots)
        PREFETCH(&map->slots[map_home(map, key)]);
}

/* Adds or replaces. `value` must not be NONE. */
void map_put(struct map *map, uint64_t key, uint32_t value);
/* The same in less memory, which is quicker if most keys are looked up only a few times. */
void map_put_densely(struct map *map, uint64_t key, uint32_t value);
/*
 * The key's value, which becomes `next` if the key is new. With the count of an array as `next`,
 * a result equal to it says that the key's item is still to be pushed.
 */
static inline uint32_t map_find_or_add(struct map *map, uint64_t key, size_t next)
{
    const uint32_t found = map_get(map, key);

    if (LIKELY(found != NONE))
        return found;
    map_put(map, key, (uint32_t)next);
    return (uint32_t)next;
}

/* Leaves an empty map that can be used again. */
void map_free(struct map *map);

#endif
