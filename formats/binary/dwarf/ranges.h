/* The addresses that an entry covers: from low_pc to high_pc, or a list of ranges. */
#ifndef UBT_BINARY_DWARF_RANGES_H
#define UBT_BINARY_DWARF_RANGES_H

#include "formats/binary/dwarf/entries.h"

/* Adds the ranges to the map under `id`, except discarded code. Returns whether there were any. */
bool dwarf_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                      struct address_map *map, uint32_t id);

#endif
