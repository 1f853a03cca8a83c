#include "common/base/map.h"

#include "common/base/memory.h"

enum {
    FIRST_SIZE = 8,
    QUADRUPLED_SIZE = 8192, /* at most; a larger table doubles */
};

static void grow(struct map *map)
{
    const struct map old = *map;
    const size_t size =
        old.slots ? (old.mask + 1) * (old.mask < QUADRUPLED_SIZE ? 4 : 2) : FIRST_SIZE;

    map->slots = allocate_resident(size, sizeof *map->slots);
    map->mask = size - 1;
    map->seed = hash_seed();
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].value_plus_one != 0)
            *map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (!map->slots || map->count > map->mask / 2)
        grow(map);

    struct map_slot *slot = map_probe(map, key);

    map->count += slot->value_plus_one == 0;
    *slot = (struct map_slot){key, value + 1};
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
