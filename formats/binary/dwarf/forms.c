#include "formats/binary/dwarf/forms.h"

#include "common/base/escape.h"

enum {
    FORM_INDIRECT = 0x16,
    FORM_STRX = 0x1a,
    FORM_ADDRX = 0x1b,
    FORM_STRP_SUP = 0x1d,
    FORM_REF_ALT = 0x2d, /* the first number that the standard leaves free */
    LONGEST_TEXT = 1 << 16,
};

/* How a form is stored: 0 is unknown, and up to 16 is that many bytes. */
enum {
    STORED_NOWHERE = 17,
    STORED_AS_ADDRESS,
    STORED_AS_OFFSET,
    STORED_AS_REFERENCE, /* an offset, but in version 2 an address */
    STORED_UNSIGNED,
    STORED_SIGNED,
    STORED_AS_TEXT,
    STORED_AS_BLOCK,
    STORED_AS_BLOCK_1,
    STORED_AS_BLOCK_2,
    STORED_AS_BLOCK_4,
};

static const struct form_layout {
    uint8_t class;
    uint8_t storage;
} FORMS[] = {
    [0x01] = {DWARF_ADDRESS, STORED_AS_ADDRESS},         /* addr */
    [0x03] = {DWARF_ABSENT, STORED_AS_BLOCK_2},          /* block2 */
    [0x04] = {DWARF_ABSENT, STORED_AS_BLOCK_4},          /* block4 */
    [0x05] = {DWARF_CONSTANT, 2},                        /* data2 */
    [0x06] = {DWARF_CONSTANT, 4},                        /* data4 */
    [0x07] = {DWARF_CONSTANT, 8},                        /* data8 */
    [0x08] = {DWARF_TEXT_IN_PLACE, STORED_AS_TEXT},      /* string */
    [0x09] = {DWARF_ABSENT, STORED_AS_BLOCK},            /* block */
    [0x0a] = {DWARF_ABSENT, STORED_AS_BLOCK_1},          /* block1 */
    [0x0b] = {DWARF_CONSTANT, 1},                        /* data1 */
    [0x0c] = {DWARF_CONSTANT, 1},                        /* flag */
    [0x0d] = {DWARF_CONSTANT, STORED_SIGNED},            /* sdata */
    [0x0e] = {DWARF_TEXT_IN_STR, STORED_AS_OFFSET},      /* strp */
    [0x0f] = {DWARF_CONSTANT, STORED_UNSIGNED},          /* udata */
    [0x10] = {DWARF_ENTRY_IN_FILE, STORED_AS_REFERENCE}, /* ref_addr */
    [0x11] = {DWARF_ENTRY_IN_UNIT, 1},                   /* ref1 */
    [0x12] = {DWARF_ENTRY_IN_UNIT, 2},                   /* ref2 */
    [0x13] = {DWARF_ENTRY_IN_UNIT, 4},                   /* ref4 */
    [0x14] = {DWARF_ENTRY_IN_UNIT, 8},                   /* ref8 */
    [0x15] = {DWARF_ENTRY_IN_UNIT, STORED_UNSIGNED},     /* ref_udata */
    [0x17] = {DWARF_CONSTANT, STORED_AS_OFFSET},         /* sec_offset */
    [0x18] = {DWARF_ABSENT, STORED_AS_BLOCK},            /* exprloc */
    [0x19] = {DWARF_CONSTANT, STORED_NOWHERE},           /* flag_present */
    [0x1a] = {DWARF_TEXT_INDEX, STORED_UNSIGNED},        /* strx */
    [0x1b] = {DWARF_ADDRESS_INDEX, STORED_UNSIGNED},     /* addrx */
    [0x1c] = {DWARF_ENTRY_IN_SHARED, 4},                 /* ref_sup4 */
    [0x1d] = {DWARF_TEXT_IN_SHARED, STORED_AS_OFFSET},   /* strp_sup */
    [0x1e] = {DWARF_ABSENT, 16},                         /* data16 */
    [0x1f] = {DWARF_TEXT_IN_LINE_STR, STORED_AS_OFFSET}, /* line_strp */
    [0x20] = {DWARF_ABSENT, 8},                          /* ref_sig8 */
    [0x21] = {DWARF_CONSTANT, STORED_NOWHERE},           /* implicit_const */
    [0x22] = {DWARF_ABSENT, STORED_UNSIGNED},            /* loclistx */
    [0x23] = {DWARF_RANGES_INDEX, STORED_UNSIGNED},      /* rnglistx */
    [0x24] = {DWARF_ENTRY_IN_SHARED, 8},                 /* ref_sup8 */
    [0x25] = {DWARF_TEXT_INDEX, 1},                      /* strx1 */
    [0x26] = {DWARF_TEXT_INDEX, 2},                      /* strx2 */
    [0x27] = {DWARF_TEXT_INDEX, 3},                      /* strx3 */
    [0x28] = {DWARF_TEXT_INDEX, 4},                      /* strx4 */
    [0x29] = {DWARF_ADDRESS_INDEX, 1},                   /* addrx1 */
    [0x2a] = {DWARF_ADDRESS_INDEX, 2},                   /* addrx2 */
    [0x2b] = {DWARF_ADDRESS_INDEX, 3},                   /* addrx3 */
    [0x2c] = {DWARF_ADDRESS_INDEX, 4},                   /* addrx4 */
    [FORM_REF_ALT] = {DWARF_ENTRY_IN_SHARED, STORED_AS_OFFSET},
};

uint8_t dwarf_form(uint64_t code)
{
    switch (code) {
    case 0x1f01: /* GNU_addr_index */
        return FORM_ADDRX;
    case 0x1f02: /* GNU_str_index */
        return FORM_STRX;
    case 0x1f20: /* GNU_ref_alt */
        return FORM_REF_ALT;
    case 0x1f21: /* GNU_strp_alt */
        return FORM_STRP_SUP;
    default:
        return code < FORM_REF_ALT ? (uint8_t)code : 0;
    }
}

uint32_t dwarf_form_size(uint8_t form, struct dwarf_encoding encoding)
{
    const unsigned storage = FORMS[form].storage;

    switch (storage) {
    case STORED_NOWHERE:
        return 0;
    case STORED_AS_ADDRESS:
        return encoding.address_size;
    case STORED_AS_OFFSET:
        return encoding.offset_size;
    case STORED_AS_REFERENCE:
        return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    default:
        return storage > 0 && storage < STORED_NOWHERE ? storage : NONE;
    }
}

static uint64_t take_fixed(struct cursor *cursor, uint32_t size)
{
    if (size == 3) {
        const uint64_t first = cursor_u8(cursor);
        const uint64_t rest = cursor_u16(cursor);

        return cursor->big_endian ? first << 16 | rest : rest << 8 | first;
    }
    if (size > 0 && size <= 8)
        return cursor_sized(cursor, size);
    cursor_skip(cursor, size);
    return 0;
}

struct dwarf_value dwarf_take_value(struct cursor *cursor, struct span section, uint8_t form,
                                    struct dwarf_encoding encoding)
{
    if (form == FORM_INDIRECT)
        form = dwarf_form(cursor_varint(cursor));

    const uint32_t size = dwarf_form_size(form, encoding);
    const unsigned storage = FORMS[form].storage;
    struct dwarf_value value = {0, FORMS[form].class};

    if (size != NONE) {
        value.number = take_fixed(cursor, size);
    } else if (storage == STORED_UNSIGNED) {
        value.number = cursor_varint(cursor);
    } else if (storage == STORED_SIGNED) {
        value.number = cfi_take_signed(cursor);
    } else if (storage == STORED_AS_TEXT) {
        value.number = (uintptr_t)cursor->at - (uintptr_t)section.data;
        cursor_string(cursor);
    } else if (storage == STORED_AS_BLOCK) {
        cursor_counted(cursor);
    } else if (storage >= STORED_AS_BLOCK_1) {
        cursor_skip(cursor, cursor_sized(cursor, (size_t)1 << (storage - STORED_AS_BLOCK_1)));
    } else {
        cursor_set_error(cursor);
    }
    return value;
}

bool dwarf_table_item(const struct dwarf_unit *unit, enum dwarf_section section, uint64_t base,
                      uint64_t index, uint64_t *item)
{
    const size_t size =
        section == DWARF_ADDR ? unit->encoding.address_size : unit->encoding.offset_size;
    struct cursor cursor = dwarf_cursor(unit->dwarf, section, base);

    cursor_skip(&cursor, min_u64(index, cursor.left) * size);
    *item = cursor_sized(&cursor, size);
    return !cursor.overrun ||
           dwarf_note_damage(unit->dwarf, section, base, "an index is outside the table");
}

/* No linker has merged the texts of a split file, so each follows the end of another. */
static bool is_garbled_split_text(const struct dwarf *dwarf, enum dwarf_section section,
                                  uint64_t offset, struct span text)
{
    return dwarf->skeleton && (!escape_is_printable(text) ||
                               (section == DWARF_STR && offset > 0 && text.data[-1] != '\0'));
}

static struct span text_at(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset)
{
    struct cursor cursor = dwarf_cursor(dwarf, section, offset);
    const bool is_limited = cursor.left > LONGEST_TEXT;

    cursor.left = (size_t)min_u64(cursor.left, LONGEST_TEXT);

    const struct span text = cursor_string(&cursor);

    if (cursor.overrun && !is_limited)
        dwarf_note_damage(dwarf, section, offset, "a text is outside the section");
    if (!cursor.overrun && is_garbled_split_text(dwarf, section, offset, text))
        dwarf_note_damage(dwarf, section, offset, "a text is garbled");
    /* Searching for its end is far quicker than a step for each byte. */
    dwarf_take_steps(dwarf, (cursor.overrun ? LONGEST_TEXT : text.length) / 256, section, offset);
    return cursor.overrun ? (struct span){0} : text;
}

struct span dwarf_text(const struct dwarf_unit *unit, enum dwarf_section section,
                       struct dwarf_value value)
{
    struct dwarf *dwarf = unit->dwarf;

    if (value.class == DWARF_TEXT_IN_PLACE)
        return text_at(dwarf, section, value.number);
    if (value.class == DWARF_TEXT_IN_LINE_STR)
        return text_at(dwarf, DWARF_LINE_STR, value.number);
    if (value.class == DWARF_TEXT_IN_SHARED && dwarf->shared)
        return text_at(dwarf->shared, DWARF_STR, value.number);
    if (value.class == DWARF_TEXT_IN_STR ||
        (value.class == DWARF_TEXT_INDEX &&
         dwarf_table_item(unit, DWARF_STR_OFFSETS, unit->str_offsets_base, value.number,
                          &value.number)))
        return text_at(dwarf, DWARF_STR, value.number);
    dwarf->flaws.lacks_shared |= value.class == DWARF_TEXT_IN_SHARED;
    return (struct span){0};
}

bool dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value, uint64_t *address)
{
    *address = value.number;
    return value.class == DWARF_ADDRESS ||
           (value.class == DWARF_ADDRESS_INDEX &&
            dwarf_table_item(unit, DWARF_ADDR, unit->addr_base, value.number, address));
}
