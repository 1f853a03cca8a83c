#include "formats/binary/dwarf/entries.h"

struct attribute_layout {
    uint32_t constant; /* of the implicit form */
    uint8_t attribute;
    uint8_t form;
};

struct abbreviation {
    uint32_t tag;
    uint32_t size; /* of the entry's values; NONE if it varies */
    uint32_t first_attribute;
    uint32_t attribute_count;
    bool has_children;
};

struct abbreviation_table {
    uint32_t first;
    uint32_t in_order; /* how many, from the first on, have the codes 1, 2, 3 and so on */
};

struct dwarf_abbreviations {
    struct map table_ids; /* by offset and encoding */
    ARRAY(struct abbreviation_table) tables;
    ARRAY(struct abbreviation) list;
    ARRAY(struct attribute_layout) attributes;
    struct map out_of_order; /* by table and code */
};

static enum dwarf_attribute attribute_of(uint64_t code)
{
    static const uint8_t standard[] = {
        [0x03] = DWARF_AT_NAME,         [0x10] = DWARF_AT_STMT_LIST,
        [0x11] = DWARF_AT_LOW_PC,       [0x12] = DWARF_AT_HIGH_PC,
        [0x1b] = DWARF_AT_COMP_DIR,     [0x31] = DWARF_AT_ORIGIN,
        [0x47] = DWARF_AT_ORIGIN,       [0x55] = DWARF_AT_RANGES,
        [0x58] = DWARF_AT_CALL_FILE,    [0x59] = DWARF_AT_CALL_LINE,
        [0x6e] = DWARF_AT_LINKAGE_NAME, [0x72] = DWARF_AT_STR_OFFSETS_BASE,
        [0x73] = DWARF_AT_ADDR_BASE,    [0x74] = DWARF_AT_RNGLISTS_BASE,
        [0x76] = DWARF_AT_DWO_NAME,     [0x49] = DWARF_AT_TYPE,
        [0x0b] = DWARF_AT_BYTE_SIZE,    [0x0d] = DWARF_AT_BIT_SIZE,
        [0x0c] = DWARF_AT_BIT_OFFSET,   [0x6b] = DWARF_AT_DATA_BIT_OFFSET,
        [0x38] = DWARF_AT_CONSTANT,     [0x37] = DWARF_AT_CONSTANT,
        [0x1c] = DWARF_AT_CONSTANT,     [0x3e] = DWARF_AT_CONSTANT,
        [0x13] = DWARF_AT_CONSTANT,     [0x3b] = DWARF_AT_DECL_LINE,
        [0x39] = DWARF_AT_DECL_COLUMN,  [0x3f] = DWARF_AT_EXTERNAL,
    };

    switch (code) {
    case 0x2007: /* MIPS_linkage_name */
        return DWARF_AT_LINKAGE_NAME;
    case 0x2130: /* GNU_dwo_name */
        return DWARF_AT_DWO_NAME;
    case 0x2131: /* GNU_dwo_id */
        return DWARF_AT_DWO_ID;
    case 0x2132: /* GNU_ranges_base */
        return DWARF_AT_DWO_RANGES_BASE;
    case 0x2133: /* GNU_addr_base */
        return DWARF_AT_ADDR_BASE;
    default:
        return code < COUNT_OF(standard) ? standard[code] : DWARF_AT_OTHER;
    }
}

static struct abbreviation take_abbreviation(struct dwarf_abbreviations *all, struct cursor *cursor,
                                             struct dwarf_encoding encoding)
{
    struct abbreviation abbreviation = {.first_attribute = (uint32_t)all->attributes.count};

    abbreviation.tag = (uint32_t)cursor_varint(cursor);
    abbreviation.has_children = cursor_u8(cursor);
    for (;;) {
        const uint64_t name = cursor_varint(cursor);
        const uint64_t code = cursor_varint(cursor);
        struct attribute_layout layout = {0, (uint8_t)attribute_of(name), dwarf_form(code)};

        if (name == 0 && code == 0)
            return abbreviation;
        if (layout.form == DWARF_FORM_IMPLICIT_CONST)
            layout.constant = (uint32_t)cfi_take_signed(cursor);
        array_push(&all->attributes, layout);
        abbreviation.attribute_count++;
        abbreviation.size = (uint32_t)min_u64(NONE, (uint64_t)abbreviation.size +
                                                        dwarf_form_size(layout.form, encoding));
    }
}

static struct abbreviation_table read_table(const struct dwarf_unit *unit, uint32_t id)
{
    struct dwarf *dwarf = unit->dwarf;
    struct dwarf_abbreviations *all = dwarf->abbreviations;
    const uint64_t offset = unit->abbreviations_offset;
    struct cursor cursor = dwarf_cursor(dwarf, DWARF_ABBREV, offset);
    struct abbreviation_table table = {(uint32_t)all->list.count, 0};

    for (uint64_t code; dwarf->steps_left > 0 && (code = cursor_varint(&cursor)) != 0;) {
        const struct abbreviation abbreviation = take_abbreviation(all, &cursor, unit->encoding);

        if (!dwarf_take_steps(dwarf, 2 + abbreviation.attribute_count, DWARF_ABBREV, offset) ||
            cursor.overrun)
            break;
        if (code == table.in_order + 1 && all->list.count == table.first + table.in_order)
            table.in_order++;
        else
            map_put(&all->out_of_order, pair_key(id, (uint32_t)code), (uint32_t)all->list.count);
        array_push(&all->list, abbreviation);
    }
    if (cursor.overrun)
        dwarf_note_damage(dwarf, DWARF_ABBREV, offset, "a table of abbreviations is cut");
    return table;
}

uint32_t dwarf_abbreviations_of(const struct dwarf_unit *unit)
{
    const struct dwarf_encoding encoding = unit->encoding;
    const unsigned sizes = encoding.address_size | (unsigned)(encoding.offset_size == 8) << 4 |
                           (unsigned)(encoding.version == 2) << 5;

    if (!unit->dwarf->abbreviations)
        unit->dwarf->abbreviations = allocate(1, sizeof *unit->dwarf->abbreviations);

    struct dwarf_abbreviations *all = unit->dwarf->abbreviations;
    const uint32_t id = map_find_or_add(&all->table_ids, unit->abbreviations_offset << 6 | sizes,
                                        all->tables.count);

    if (id == all->tables.count)
        array_push(&all->tables, read_table(unit, id));
    return id;
}

void dwarf_abbreviations_free(struct dwarf *dwarf)
{
    struct dwarf_abbreviations *all = dwarf->abbreviations;

    if (!all)
        return;
    map_free(&all->table_ids);
    array_free(&all->tables);
    array_free(&all->list);
    array_free(&all->attributes);
    map_free(&all->out_of_order);
    free(all);
}

struct cursor dwarf_entries_from(const struct dwarf_unit *unit, uint64_t offset)
{
    struct cursor cursor = dwarf_cursor(unit->dwarf, DWARF_INFO, offset);

    cursor.left = (size_t)(unit->end - offset);
    return cursor;
}

static const struct abbreviation *find_abbreviation(const struct dwarf_unit *unit, uint64_t code)
{
    const struct dwarf_abbreviations *all = unit->dwarf->abbreviations;
    const struct abbreviation_table table = all->tables.items[unit->abbreviations];
    const uint32_t index =
        code <= table.in_order
            ? table.first + (uint32_t)code - 1
            : map_get(&all->out_of_order, pair_key(unit->abbreviations, (uint32_t)code));

    return index == NONE ? NULL : &all->list.items[index];
}

static void take_values(const struct dwarf_unit *unit, struct cursor *cursor,
                        const struct abbreviation *abbreviation, struct dwarf_entry *entry)
{
    const struct dwarf *dwarf = unit->dwarf;

    for (uint32_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct attribute_layout layout =
            dwarf->abbreviations->attributes.items[abbreviation->first_attribute + i];
        struct dwarf_value *value = &entry->values[layout.attribute];

        *value = dwarf_take_value(cursor, dwarf->sections[DWARF_INFO], layout.form, unit->encoding);
        value->number += layout.constant;
    }
}

bool dwarf_take_entry(const struct dwarf_unit *unit, struct cursor *cursor,
                      enum dwarf_values_wanted wanted, struct dwarf_entry *entry)
{
    static const struct abbreviation end_of_children;
    struct dwarf *dwarf = unit->dwarf;
    const uint64_t offset = dwarf_offset(dwarf, DWARF_INFO, cursor);
    const size_t left = cursor->left;
    const uint64_t code = cursor_varint(cursor);
    const struct abbreviation *abbreviation =
        code == 0 ? &end_of_children : find_abbreviation(unit, code);

    if (dwarf->steps_left == 0 || !abbreviation)
        return dwarf_note_damage(dwarf, DWARF_INFO, offset, "an entry has no abbreviation");
    entry->offset = offset;
    entry->tag = abbreviation->tag;
    entry->has_children = abbreviation->has_children;

    const bool is_wanted = wanted == DWARF_VALUES_OF_ANY || entry->tag == DWARF_TAG_SUBPROGRAM ||
                           entry->tag == DWARF_TAG_INLINED_SUBROUTINE;

    if (is_wanted)
        memset(entry->values, 0, sizeof entry->values);
    if (is_wanted || abbreviation->size == NONE)
        take_values(unit, cursor, abbreviation, entry);
    else
        cursor_skip(cursor, abbreviation->size);
    if (!dwarf_take_steps(dwarf, 1 + abbreviation->attribute_count + (left - cursor->left) / 256,
                          DWARF_INFO, offset))
        return false;
    return !cursor->overrun ||
           dwarf_note_damage(dwarf, DWARF_INFO, offset, "an entry is cut, or of an unknown form");
}
