#include "formats/binary/dwarf/split.h"

const char *const DWARF_SPLIT_SECTION_NAMES[DWARF_SECTION_COUNT] = {
    [DWARF_INFO] = ".debug_info.dwo",         [DWARF_ABBREV] = ".debug_abbrev.dwo",
    [DWARF_STR] = ".debug_str.dwo",           [DWARF_STR_OFFSETS] = ".debug_str_offsets.dwo",
    [DWARF_RNGLISTS] = ".debug_rnglists.dwo",
};

/* A hash table of units' ids, and for each unit a row that gives its share of each section. */
struct package_index {
    bool is_standard; /* of version 5, and not GNU's 2 */
    uint32_t column_count, row_count, slot_count;
    struct span ids, rows, columns, offsets, sizes;
    bool big_endian;
};

static bool note_damage(struct dwarf *program, const char *path, const char *what)
{
    if (!program->flaws.damage)
        program->flaws.damage = format_string("%s: %s", path, what);
    return false;
}

static bool read_index(struct span bytes, bool big_endian, struct package_index *index)
{
    struct cursor cursor = cursor_over(bytes, big_endian);
    const uint32_t version = cursor_u32(&cursor);

    index->big_endian = big_endian;
    index->is_standard = version == (big_endian ? 5 << 16 : 5);
    index->column_count = cursor_u32(&cursor);
    index->row_count = cursor_u32(&cursor);
    index->slot_count = cursor_u32(&cursor);

    const uint64_t cells = min_u64((uint64_t)index->column_count * index->row_count, UINT32_MAX);

    index->ids = cursor_bytes(&cursor, UINT64_C(8) * index->slot_count);
    index->rows = cursor_bytes(&cursor, UINT64_C(4) * index->slot_count);
    index->columns = cursor_bytes(&cursor, UINT64_C(4) * index->column_count);
    index->offsets = cursor_bytes(&cursor, 4 * cells);
    index->sizes = cursor_bytes(&cursor, 4 * cells);
    return !cursor.overrun && cells < UINT32_MAX && (index->is_standard || version == 2);
}

static uint32_t item_of(const struct package_index *index, struct span table, size_t number)
{
    return load_u32((const uint8_t *)table.data + 4 * number, index->big_endian);
}

/* Rows count from 1. 0 if the package lacks the unit. */
static uint32_t find_row(const struct package_index *index, uint64_t id)
{
    for (uint64_t i = 0; i < index->slot_count; i++) {
        const size_t slot = (size_t)((id + i * (id >> 32 | 1)) & (index->slot_count - 1));
        const uint32_t row = item_of(index, index->rows, slot);

        if (row == 0 ||
            load_u64((const uint8_t *)index->ids.data + 8 * slot, index->big_endian) == id)
            return row;
    }
    return 0;
}

/* DWARF_SECTION_COUNT for one that is not used here. */
static enum dwarf_section section_of_column(const struct package_index *index, size_t column)
{
    switch (item_of(index, index->columns, column)) {
    case 1:
        return DWARF_INFO;
    case 3:
        return DWARF_ABBREV;
    case 6:
        return DWARF_STR_OFFSETS;
    case 8:
        return index->is_standard ? DWARF_RNGLISTS : DWARF_SECTION_COUNT;
    default:
        return DWARF_SECTION_COUNT;
    }
}

/* Narrows a package's sections to those of one unit. False if it lacks that, or is damaged. */
static bool take_from_package(const struct dwarf_unit *skeleton,
                              const struct dwarf_split_file *file,
                              struct span sections[DWARF_SECTION_COUNT])
{
    struct package_index index;
    bool is_sound = read_index(file->index, skeleton->dwarf->big_endian, &index);
    const uint32_t row = is_sound ? find_row(&index, skeleton->split_id) : 0;

    is_sound &= row <= index.row_count;
    sections[DWARF_STR] = file->sections[DWARF_STR];
    for (size_t column = 0; is_sound && row > 0 && column < index.column_count; column++) {
        const enum dwarf_section section = section_of_column(&index, column);
        const size_t cell = (size_t)(row - 1) * index.column_count + column;

        if (section == DWARF_SECTION_COUNT)
            continue;

        struct cursor cursor = cursor_over(file->sections[section], false);

        cursor_skip(&cursor, item_of(&index, index.offsets, cell));
        sections[section] = cursor_bytes(&cursor, item_of(&index, index.sizes, cell));
        is_sound = !cursor.overrun;
    }
    return is_sound ? row > 0
                    : note_damage(skeleton->dwarf, file->path, ".debug_cu_index is cut or garbled");
}

/* Before version 5, the id is in the root entry. */
static struct dwarf_unit *find_unit(struct dwarf *split, uint64_t id)
{
    for (size_t i = 0; i < split->units.count; i++) {
        struct dwarf_unit *unit = &split->units.items[i];

        if ((unit->encoding.version < 5 || unit->split_id == id) &&
            dwarf_unit_of_entry(split, unit->root_offset) == unit && unit->split_id == id)
            return unit;
    }
    return NULL;
}

/* Programs may share a .dwo file, so each skeleton opens it anew with its own addresses. */
bool dwarf_offer_split(struct dwarf_unit *skeleton, const struct dwarf_split_file *file)
{
    struct dwarf *program = skeleton->dwarf;
    struct span sections[DWARF_SECTION_COUNT] = {0};

    if (file->index.length == 0)
        memcpy(sections, file->sections, sizeof sections);
    else if (!take_from_package(skeleton, file, sections))
        return false;
    sections[DWARF_ADDR] = program->sections[DWARF_ADDR];
    sections[DWARF_RANGES] = program->sections[DWARF_RANGES];

    struct dwarf *split = dwarf_open(sections, program->big_endian, file->size);

    split->code = program->code;
    split->skeleton = skeleton;
    split->path = file->path;
    skeleton->split = find_unit(split, skeleton->split_id);
    if (skeleton->split)
        return true;
    if (split->flaws.damage)
        note_damage(program, file->path, split->flaws.damage);
    dwarf_close(split);
    return false;
}

struct dwarf_unit *dwarf_split_of(struct dwarf_unit *skeleton)
{
    const struct dwarf_code *code = &skeleton->dwarf->code;

    if (!skeleton->is_split_sought && code->seek_split)
        code->seek_split(code->context, skeleton);
    skeleton->is_split_sought = true;

    const struct dwarf *split = skeleton->split ? skeleton->split->dwarf : NULL;

    if (split && split->flaws.damage)
        note_damage(skeleton->dwarf, split->path, split->flaws.damage);
    return split && !split->flaws.damage ? skeleton->split : NULL;
}
