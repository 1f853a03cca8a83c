#include "formats/binary/dwarf/address_map.h"

void address_map_add(struct address_map *map, uint64_t start, uint64_t end, uint32_t id)
{
    if (start < end)
        array_push(&map->added,
                   (struct symbol){.address = start, .size = end - start, .owner = id});
}

void address_map_finish(struct address_map *map)
{
    map->coverage = coverage_of(map->added.items, map->added.count);
    for (size_t i = 0; i < map->coverage.ranges.count; i++) {
        struct covered_range *range = &map->coverage.ranges.items[i];

        if (range->symbol != NONE)
            range->symbol = map->added.items[range->symbol].owner;
    }
    array_free(&map->added);
}

uint32_t address_map_find(const struct address_map *map, uint64_t address)
{
    return coverage_find(&map->coverage, address);
}

void address_map_free(struct address_map *map)
{
    array_free(&map->added);
    coverage_free(&map->coverage);
}
