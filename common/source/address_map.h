/* A space that is filled in batches. A zeroed struct is empty: add ranges, then finish it. */
#ifndef UBT_SOURCE_ADDRESS_MAP_H
#define UBT_SOURCE_ADDRESS_MAP_H

#include "common/base/array.h"
#include "common/source/space.h"

struct address_map {
    ARRAY(struct mapping) added; /* since it was last finished */
    struct space *space;
};

/* Where ranges overlap, the later wins. */
static inline void address_map_add(struct address_map *map, uint64_t start, uint64_t end,
                                   uint32_t id)
{
    if (start < end)
        array_push(&map->added, (struct mapping){start, end, .id = id});
}

static inline void address_map_finish(struct address_map *map)
{
    map->space = space_add_all(map->space, map->added.items, map->added.count);
    array_free(&map->added);
}

/* NONE if no range holds the address. */
static inline uint32_t address_map_find(const struct address_map *map, uint64_t address)
{
    const struct mapping *mapping = space_find(map->space, address);

    return mapping ? mapping->id : NONE;
}

static inline void address_map_free(struct address_map *map)
{
    array_free(&map->added);
    space_release(map->space);
    map->space = NULL;
}

#endif
