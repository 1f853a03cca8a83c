/* A unit's functions and the calls inlined into them, which are read when first asked for. */
#ifndef UBT_BINARY_DWARF_SCOPES_H
#define UBT_BINARY_DWARF_SCOPES_H

#include "formats/binary/dwarf/units.h"

/* Appends the functions at an address, the innermost first. */
void dwarf_unit_functions_at(struct dwarf_unit *unit, uint64_t address, struct dwarf_chain *chain);
/* Accepts NULL. */
void dwarf_scopes_free(struct dwarf_scopes *scopes);

#endif
