#include "formats/binary/dwarf/ranges.h"

enum range_entry_kind {
    RANGE_END_OF_LIST,
    RANGE_BASE_ADDRESSX,
    RANGE_STARTX_ENDX,
    RANGE_STARTX_LENGTH,
    RANGE_OFFSET_PAIR,
    RANGE_BASE_ADDRESS,
    RANGE_START_END,
    RANGE_START_LENGTH,
};

enum {
    STEPS_PER_RANGE = 8 /* for the memory that it takes */
};

struct range_reader {
    const struct dwarf_unit *unit;
    struct address_map *map;
    uint32_t id;
    struct cursor cursor;
    uint64_t base;
    bool is_base_discarded;
};

static void add_range(const struct range_reader *reader, uint64_t start, uint64_t end)
{
    if (!dwarf_is_discarded(reader->unit->dwarf, start, reader->unit->encoding.address_size))
        address_map_add(reader->map, start, end, reader->id);
}

static void add_from_base(const struct range_reader *reader, uint64_t start, uint64_t end)
{
    if (!reader->is_base_discarded)
        add_range(reader, reader->base + start, reader->base + end);
}

static void set_base(struct range_reader *reader, uint64_t base)
{
    reader->base = base;
    reader->is_base_discarded =
        dwarf_is_discarded(reader->unit->dwarf, base, reader->unit->encoding.address_size);
}

static uint64_t take_address(struct range_reader *reader, bool is_index)
{
    const struct dwarf_unit *unit = reader->unit;
    uint64_t address;

    if (!is_index)
        return cursor_sized(&reader->cursor, unit->encoding.address_size);
    dwarf_table_item(unit, DWARF_ADDR, unit->addr_base, cursor_varint(&reader->cursor), &address);
    return address;
}

/* These two return false at the end of the list. */

static bool take_version_4_range(struct range_reader *reader)
{
    const uint64_t start = take_address(reader, false);
    const uint64_t end = take_address(reader, false);

    /* clang sets the base to 0 to go on with absolute addresses. */
    if (sign_extend(start, 8U * reader->unit->encoding.address_size) == UINT64_MAX) {
        set_base(reader, end);
        reader->is_base_discarded &= end != 0;
    } else {
        add_from_base(reader, start, end);
    }
    return (start != 0 || end != 0) && !reader->cursor.overrun;
}

static bool take_version_5_range(struct range_reader *reader)
{
    struct cursor *cursor = &reader->cursor;
    const uint8_t kind = cursor_u8(cursor);
    const bool is_index = kind < RANGE_OFFSET_PAIR;

    if (kind > RANGE_START_LENGTH)
        cursor_set_error(cursor);
    if (kind == RANGE_END_OF_LIST || cursor->overrun)
        return false;

    const uint64_t start =
        kind == RANGE_OFFSET_PAIR ? cursor_varint(cursor) : take_address(reader, is_index);

    if (kind == RANGE_BASE_ADDRESS || kind == RANGE_BASE_ADDRESSX)
        set_base(reader, start);
    else if (kind == RANGE_OFFSET_PAIR)
        add_from_base(reader, start, cursor_varint(cursor));
    else if (kind == RANGE_START_END || kind == RANGE_STARTX_ENDX)
        add_range(reader, start, take_address(reader, is_index));
    else
        add_range(reader, start, start + cursor_varint(cursor));
    return true;
}

static void add_list(struct range_reader *reader, struct dwarf_value list)
{
    const struct dwarf_unit *unit = reader->unit;
    const enum dwarf_section section = unit->encoding.version >= 5 ? DWARF_RNGLISTS : DWARF_RANGES;
    uint64_t offset = list.number;

    if (list.class == DWARF_RANGES_INDEX) {
        if (!dwarf_table_item(unit, section, unit->rnglists_base, list.number, &offset))
            return;
        offset += unit->rnglists_base;
    } else if (section == DWARF_RANGES && unit->dwarf->skeleton) {
        offset += unit->dwarf->skeleton->split_ranges_base;
    }
    reader->cursor = dwarf_cursor(unit->dwarf, section, offset);
    while (dwarf_take_steps(unit->dwarf, STEPS_PER_RANGE, section, offset) &&
           (section == DWARF_RANGES ? take_version_4_range(reader) : take_version_5_range(reader)))
        continue;
    if (reader->cursor.overrun)
        dwarf_note_damage(unit->dwarf, section, offset, "a list of ranges is cut or garbled");
}

bool dwarf_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                      struct address_map *map, uint32_t id)
{
    struct range_reader reader = {unit, map, id, .base = unit->base_address};
    const struct dwarf_value high = entry->values[DWARF_AT_HIGH_PC];
    const size_t before = map->added.count;
    uint64_t start, end;

    if (entry->values[DWARF_AT_RANGES].class != DWARF_ABSENT) {
        add_list(&reader, entry->values[DWARF_AT_RANGES]);
    } else if (dwarf_address(unit, entry->values[DWARF_AT_LOW_PC], &start)) {
        if (high.class == DWARF_CONSTANT)
            add_range(&reader, start, start + high.number);
        else if (dwarf_address(unit, high, &end))
            add_range(&reader, start, end);
    }
    return map->added.count > before;
}
