/* A unit's line table, which is read when it is first asked for. */
#ifndef UBT_BINARY_DWARF_LINES_H
#define UBT_BINARY_DWARF_LINES_H

#include "formats/binary/dwarf/units.h"

struct dwarf_line dwarf_unit_line_at(struct dwarf_unit *unit, uint64_t address);
/* A line in one of the table's files. */
struct dwarf_line dwarf_unit_line_in(struct dwarf_unit *unit, uint32_t file, uint32_t number);
/* The unit's discarded sections seem to lie from 0 up to this address. 0 if it has none. */
uint64_t dwarf_unit_discarded_end(struct dwarf_unit *unit);
/* Whether one sequence of code that was kept covers the range. */
bool dwarf_unit_has_lines_for(struct dwarf_unit *unit, uint64_t start, uint64_t end);
/* Adds the ranges of those sequences to the map, under `id`. */
void dwarf_unit_add_sequences(struct dwarf_unit *unit, struct address_map *map, uint32_t id);
/* Accepts NULL. */
void dwarf_lines_free(struct dwarf_lines *lines);

#endif
