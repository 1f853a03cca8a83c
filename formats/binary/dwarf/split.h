/*
 * Split DWARF, of version 5 or GNU's for version 4. The program keeps a skeleton of each unit, with
 * its lines and addresses; its entries are in a .dwo file, or in a .dwp package of those.
 */
#ifndef UBT_BINARY_DWARF_SPLIT_H
#define UBT_BINARY_DWARF_SPLIT_H

#include "formats/binary/dwarf/units.h"

/* NULL for a section that stays in the program. */
extern const char *const DWARF_SPLIT_SECTION_NAMES[DWARF_SECTION_COUNT];

struct dwarf_split_file {
    const char *path;
    uint64_t size;
    struct span sections[DWARF_SECTION_COUNT];
    struct span index; /* a package's .debug_cu_index; else empty */
};

/* For the `seek_split` of struct dwarf_code. Whether the file, which must stay, has the unit. */
bool dwarf_offer_split(struct dwarf_unit *skeleton, const struct dwarf_split_file *file);
/* Seeks it when first called. NULL if it is missing, or has been found to be damaged. */
struct dwarf_unit *dwarf_split_of(struct dwarf_unit *skeleton);

#endif
