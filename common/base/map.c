#include "common/base/map.h"

#include "common/base/memory.h"

enum {
    FIRST_SIZE = 8,
    QUADRUPLED_COUNT = 2048, /* a table with so many keys or more only doubles */
    /* Up to this size a table is kept a quarter full, not half, to make second probes rare. */
    SPARSE_SIZE = 1 << 15,
};

static void grow(struct map *map)
{
    const struct map old = *map;
    const size_t size =
        old.slots ? (old.mask + 1) * (old.count < QUADRUPLED_COUNT ? 4 : 2) : FIRST_SIZE;

    map->slots = allocate_resident(size, sizeof *map->slots);
    map->mask = size - 1;
    map->seed = hash_seed();
    if (!old.slots)
        return;
    /* The keys are gathered first, since no processor can predict which slots are free. */
    for (size_t i = 0, found = 0; found < old.count; i++) {
        old.slots[found] = old.slots[i];
        found += old.slots[i].value_plus_one != 0;
    }
    for (size_t i = 0; i < old.count; i++)
        *map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

static ALWAYS_INLINE void put(struct map *map, uint64_t key, uint32_t value, bool is_sparse)
{
    if (!map->slots || map->count > map->mask / (is_sparse ? 4 : 2))
        grow(map);

    struct map_slot *slot = map_probe(map, key);

    map->count += slot->value_plus_one == 0;
    *slot = (struct map_slot){key, value + 1};
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    put(map, key, value, map->mask < SPARSE_SIZE);
}

void map_put_densely(struct map *map, uint64_t key, uint32_t value)
{
    put(map, key, value, false);
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
