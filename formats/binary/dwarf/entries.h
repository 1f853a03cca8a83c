/* The entries of .debug_info, read by their abbreviations. */
#ifndef UBT_BINARY_DWARF_ENTRIES_H
#define UBT_BINARY_DWARF_ENTRIES_H

#include "formats/binary/dwarf/forms.h"

enum {
    DWARF_TAG_INLINED_SUBROUTINE = 0x1d,
    DWARF_TAG_SUBPROGRAM = 0x2e,
};

/* The attributes that are kept. */
enum dwarf_attribute {
    DWARF_AT_OTHER,
    DWARF_AT_NAME,
    DWARF_AT_LINKAGE_NAME,
    DWARF_AT_ORIGIN, /* abstract_origin or specification */
    DWARF_AT_LOW_PC,
    DWARF_AT_HIGH_PC,
    DWARF_AT_RANGES,
    DWARF_AT_CALL_FILE,
    DWARF_AT_CALL_LINE,
    DWARF_AT_DECL_LINE,
    DWARF_AT_DECL_COLUMN,
    DWARF_AT_EXTERNAL,
    DWARF_AT_STMT_LIST,
    DWARF_AT_COMP_DIR,
    DWARF_AT_ADDR_BASE,
    DWARF_AT_STR_OFFSETS_BASE,
    DWARF_AT_RNGLISTS_BASE,
    DWARF_AT_DWO_NAME,
    DWARF_AT_DWO_ID,
    DWARF_AT_DWO_RANGES_BASE,
    DWARF_AT_TYPE,
    DWARF_AT_BYTE_SIZE,
    DWARF_AT_BIT_SIZE,
    DWARF_AT_BIT_OFFSET,
    DWARF_AT_DATA_BIT_OFFSET,
    DWARF_AT_CONSTANT, /* data_member_location, count, const_value, encoding or language */
    DWARF_AT_COUNT,
};

struct dwarf_entry {
    uint64_t offset;
    uint32_t tag; /* 0 for the entry that ends a list of children */
    bool has_children;
    struct dwarf_value values[DWARF_AT_COUNT];
};

enum dwarf_values_wanted {
    DWARF_VALUES_OF_ANY,
    DWARF_VALUES_OF_FUNCTIONS, /* those of other entries are left unset */
};

/* The id of the unit's table of abbreviations, which is parsed once for all that share it. */
uint32_t dwarf_abbreviations_of(const struct dwarf_unit *unit);
void dwarf_abbreviations_free(struct dwarf *dwarf);

/* From an offset in the unit to its end. */
struct cursor dwarf_entries_from(const struct dwarf_unit *unit, uint64_t offset);
/* False at damage. */
bool dwarf_take_entry(const struct dwarf_unit *unit, struct cursor *cursor,
                      enum dwarf_values_wanted wanted, struct dwarf_entry *entry);

#endif
