/* The names of functions, from their entries and those that they refer to. Empty if unreadable. */
#ifndef UBT_BINARY_DWARF_NAMES_H
#define UBT_BINARY_DWARF_NAMES_H

#include "formats/binary/dwarf/units.h"

/* The linker's name; else the plain one with its scope, as "parse::{lambda#1}::operator()". */
struct span dwarf_function_name(struct dwarf_unit *unit, uint64_t offset);
/* The linker's name; else the plain one alone. */
struct span dwarf_plain_name(struct dwarf_unit *unit, uint64_t offset);

#endif
