/* The value of an attribute: how each form stores it, and how it leads to a text or an address. */
#ifndef UBT_BINARY_DWARF_FORMS_H
#define UBT_BINARY_DWARF_FORMS_H

#include "formats/binary/dwarf/cfi.h"
#include "formats/binary/dwarf/units.h"

enum {
    DWARF_FORM_IMPLICIT_CONST = 0x21
};

/* What a value's number is. */
enum dwarf_class {
    DWARF_ABSENT, /* or of no use here, as a block is */
    DWARF_CONSTANT,
    DWARF_ADDRESS,
    DWARF_ADDRESS_INDEX,
    DWARF_RANGES_INDEX,
    DWARF_TEXT_IN_PLACE, /* an offset in the section being read */
    DWARF_TEXT_IN_STR,
    DWARF_TEXT_IN_LINE_STR,
    DWARF_TEXT_IN_SHARED,
    DWARF_TEXT_INDEX,
    DWARF_ENTRY_IN_UNIT,
    DWARF_ENTRY_IN_FILE,
    DWARF_ENTRY_IN_SHARED,
};

struct dwarf_value {
    uint64_t number;
    enum dwarf_class class;
};

/* A form as the functions below number it; 0 if it is unknown. */
uint8_t dwarf_form(uint64_t code);
/* NONE if that depends on the value. */
uint32_t dwarf_form_size(uint8_t form, struct dwarf_encoding encoding);
/* `section` is the one that the cursor is in. An unknown form sets the cursor's error. */
struct dwarf_value dwarf_take_value(struct cursor *cursor, struct span section, uint8_t form,
                                    struct dwarf_encoding encoding);

/* `section` is what the value was read from. Empty if it leads to no text. */
struct span dwarf_text(const struct dwarf_unit *unit, enum dwarf_section section,
                       struct dwarf_value value);
/* False if the value leads to no address. */
bool dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value, uint64_t *address);
/* Item `index` of the table that starts at `base`, in .debug_addr or a table of offsets. */
bool dwarf_table_item(const struct dwarf_unit *unit, enum dwarf_section section, uint64_t base,
                      uint64_t index, uint64_t *item);

#endif
