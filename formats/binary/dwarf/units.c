#include "formats/binary/dwarf/units.h"

#include "common/base/sorted.h"
#include "formats/binary/dwarf/lines.h"
#include "formats/binary/dwarf/ranges.h"

enum {
    UNIT_TYPE = 2,
    UNIT_SKELETON = 4,
    UNIT_SPLIT_COMPILE = 5,
    UNIT_SPLIT_TYPE = 6,
    SIGNATURE_SIZE = 8,
};

bool dwarf_note_damage(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                       const char *what)
{
    if (!dwarf->flaws.damage)
        dwarf->flaws.damage =
            format_string("%s, offset %" PRIu64 ": %s", DWARF_SECTION_NAMES[section], offset, what);
    return false;
}

bool dwarf_take_steps(struct dwarf *dwarf, uint64_t count, enum dwarf_section section,
                      uint64_t offset)
{
    dwarf->steps_left -= min_u64(count, dwarf->steps_left);
    return dwarf->steps_left > 0 ||
           dwarf_note_damage(dwarf, section, offset,
                             "the tables take far more work than their size explains");
}

struct cursor dwarf_cursor(const struct dwarf *dwarf, enum dwarf_section section, uint64_t offset)
{
    struct cursor cursor = cursor_over(dwarf->sections[section], dwarf->big_endian);

    cursor_skip(&cursor, offset);
    return cursor;
}

struct cursor dwarf_take_unit(struct cursor *cursor, struct dwarf_encoding *encoding)
{
    uint64_t length = cursor_u32(cursor);

    encoding->offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_u64(cursor);

    struct cursor body = cursor_over(cursor_bytes(cursor, length), cursor->big_endian);

    encoding->version = cursor_u16(&body);
    if (encoding->version < 2 || encoding->version > 5)
        cursor_set_error(&body);
    return body;
}

/* Linkers write 0, 1, -1 or -2, depending on the section; gold adds an offset to the 0. */
bool dwarf_is_discarded(const struct dwarf *dwarf, uint64_t address, unsigned address_size)
{
    return sign_extend(address, 8 * address_size) + 2 <= 3 || address < dwarf->code.start;
}

static bool take_header(struct cursor *cursor, struct dwarf_unit *unit)
{
    struct dwarf_encoding *encoding = &unit->encoding;
    struct cursor body = dwarf_take_unit(cursor, encoding);
    const uint8_t type = encoding->version >= 5 ? cursor_u8(&body) : 0;

    if (encoding->version >= 5)
        encoding->address_size = cursor_u8(&body);
    unit->abbreviations_offset = cursor_sized(&body, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = cursor_u8(&body);
    if (type == UNIT_SKELETON || type == UNIT_SPLIT_COMPILE)
        unit->split_id = cursor_u64(&body);
    if (type == UNIT_TYPE || type == UNIT_SPLIT_TYPE)
        cursor_skip(&body, (uint64_t)SIGNATURE_SIZE + encoding->offset_size);
    unit->root_offset = dwarf_offset(unit->dwarf, DWARF_INFO, &body);
    unit->end = unit->root_offset + body.left;
    return !body.overrun && (encoding->address_size == 4 || encoding->address_size == 8);
}

void dwarf_list_units(struct dwarf *dwarf)
{
    for (struct cursor cursor = dwarf_cursor(dwarf, DWARF_INFO, 0); cursor.left > 0;) {
        struct dwarf_unit unit = {dwarf, .offset = dwarf_offset(dwarf, DWARF_INFO, &cursor)};

        if (!take_header(&cursor, &unit))
            dwarf_note_damage(dwarf, DWARF_INFO, unit.offset,
                              "a unit is cut, or of an unknown version");
        else if (dwarf_take_steps(dwarf, sizeof unit, DWARF_INFO, unit.offset))
            array_push(&dwarf->units, unit);
    }
}

static bool is_c(uint64_t language)
{
    /* C89, C, C99, C11 and C17 */
    return language == 0x01 || language == 0x02 || language == 0x0c || language == 0x1d ||
           language == 0x2c;
}

/* A split unit's own tables start after their headers, and the others are its skeleton's. */
static void take_skeleton_bases(struct dwarf_unit *unit, const struct dwarf_unit *skeleton)
{
    const unsigned length_size = unit->encoding.offset_size == 8 ? 12 : 4;

    unit->addr_base = skeleton->addr_base;
    unit->base_address = skeleton->base_address;
    unit->str_offsets_base = unit->encoding.version >= 5 ? length_size + 4 : 0;
    unit->rnglists_base = length_size + 8;
}

static bool read_root(struct dwarf_unit *unit, struct dwarf_entry *root)
{
    struct cursor cursor = dwarf_entries_from(unit, unit->root_offset);
    const struct dwarf_value *values = root->values;

    unit->has_root = true;
    unit->abbreviations = dwarf_abbreviations_of(unit);
    if (!dwarf_take_entry(unit, &cursor, DWARF_VALUES_OF_ANY, root))
        return false;
    unit->addr_base = values[DWARF_AT_ADDR_BASE].number;
    unit->str_offsets_base = values[DWARF_AT_STR_OFFSETS_BASE].number;
    unit->rnglists_base = values[DWARF_AT_RNGLISTS_BASE].number;
    unit->has_line_table = values[DWARF_AT_STMT_LIST].class == DWARF_CONSTANT;
    unit->line_table_offset = values[DWARF_AT_STMT_LIST].number;
    unit->is_c = is_c(values[DWARF_AT_CONSTANT].number);
    if (values[DWARF_AT_DWO_ID].class != DWARF_ABSENT)
        unit->split_id = values[DWARF_AT_DWO_ID].number;
    if (unit->dwarf->skeleton) {
        take_skeleton_bases(unit, unit->dwarf->skeleton);
        return true;
    }
    unit->split_name = dwarf_text(unit, DWARF_INFO, values[DWARF_AT_DWO_NAME]);
    unit->split_ranges_base = values[DWARF_AT_DWO_RANGES_BASE].number;
    unit->directory = dwarf_text(unit, DWARF_INFO, values[DWARF_AT_COMP_DIR]);
    dwarf_address(unit, values[DWARF_AT_LOW_PC], &unit->base_address);
    return true;
}

struct dwarf_unit *dwarf_unit_of_entry(struct dwarf *dwarf, uint64_t offset)
{
    const size_t count =
        sorted_count_up_to(dwarf->units.items, dwarf->units.count, root_offset, offset);
    struct dwarf_unit *unit = count > 0 ? &dwarf->units.items[count - 1] : NULL;
    struct dwarf_entry root;

    if (!unit || offset >= unit->end) {
        dwarf_note_damage(dwarf, DWARF_INFO, offset, "a reference leads to no unit");
        return NULL;
    }
    if (!unit->has_root)
        read_root(unit, &root);
    return unit;
}

static void map_unit(struct dwarf *dwarf, uint32_t id)
{
    struct dwarf_unit *unit = &dwarf->units.items[id];
    struct address_map *map = &dwarf->unit_map;
    const size_t before = map->added.count;
    struct dwarf_entry root;

    if (read_root(unit, &root) && dwarf_add_ranges(unit, &root, map, id) &&
        dwarf->is_mapped_by_lines && dwarf_unit_discarded_end(unit) > 0) {
        map->added.count = before;
        dwarf_unit_add_sequences(unit, map, id);
    }
}

/* .debug_aranges would save little, and clang writes none. Where units overlap, the first wins. */
static void map_units(struct dwarf *dwarf)
{
    address_map_free(&dwarf->unit_map);
    for (size_t i = dwarf->units.count; i-- > 0;)
        map_unit(dwarf, (uint32_t)i);
    address_map_finish(&dwarf->unit_map);
    dwarf->has_unit_map = true;
}

static struct dwarf_unit *find_unit(struct dwarf *dwarf, uint64_t address)
{
    const uint32_t id = address_map_find(&dwarf->unit_map, address);

    return id == NONE ? NULL : &dwarf->units.items[id];
}

/*
 * After gold, a unit's ranges may include discarded functions that overlap another unit's code. The
 * line tables resolve this, but reading them all is slow, so it waits until such a range is met.
 */
struct dwarf_unit *dwarf_unit_of_address(struct dwarf *dwarf, uint64_t address)
{
    if (!dwarf->has_unit_map)
        map_units(dwarf);

    struct dwarf_unit *unit = find_unit(dwarf, address);

    if (!unit || dwarf->is_mapped_by_lines || address >= dwarf_unit_discarded_end(unit) ||
        dwarf_unit_has_lines_for(unit, address, address + 1))
        return unit;
    dwarf->is_mapped_by_lines = true;
    map_units(dwarf);
    return find_unit(dwarf, address);
}
