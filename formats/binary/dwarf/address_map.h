/* Gives ranges of addresses an id each. A zeroed struct is empty: add ranges, then finish it. */
#ifndef UBT_BINARY_DWARF_ADDRESS_MAP_H
#define UBT_BINARY_DWARF_ADDRESS_MAP_H

#include "common/source/coverage.h"

struct address_map {
    ARRAY(struct symbol) added; /* with the id as the owner */
    struct coverage coverage;
};

/* Where ranges overlap, the later wins. */
void address_map_add(struct address_map *map, uint64_t start, uint64_t end, uint32_t id);
void address_map_finish(struct address_map *map);
/* NONE if no range holds the address. */
uint32_t address_map_find(const struct address_map *map, uint64_t address);
void address_map_free(struct address_map *map);

#endif
