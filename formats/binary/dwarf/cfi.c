#include "formats/binary/dwarf/cfi.h"

#include "common/base/map.h"
#include "common/base/sorted.h"

enum pointer_encoding {
    POINTER_WORD = 0,
    POINTER_VARINT = 1,
    POINTER_16 = 2,
    POINTER_32 = 3,
    POINTER_64 = 4,
    POINTER_SIGNED = 8,
    POINTER_FORMAT = 0x0f,
    POINTER_RELATIVE = 0x10,
    POINTER_FROM_HEADER = 0x30,
};

enum {
    /* A CIE may be read again for each FDE, so the time that this takes must be bounded. */
    AUGMENTATION_MAX = 16,
    FUNCTION_ALIGNMENT = 16, /* the most that compilers use by default */
    INDEX_PAIR_SIZE = 8,     /* a function's start, and the address of its FDE */
};

struct cfi_entry {
    struct cursor body; /* after the id */
    bool is_cie;
    uint64_t cie_offset; /* of an FDE */
    size_t next;
};

uint64_t cfi_take_signed(struct cursor *cursor)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = cursor_u8(cursor);

        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return shift + 7 < 64 ? sign_extend(value, shift + 7) : value;
    }
    cursor_set_error(cursor);
    return 0;
}

static uint64_t take_encoded(struct cursor *cursor, size_t word_size, unsigned encoding)
{
    const unsigned width = encoding & (POINTER_SIGNED - 1);
    const bool is_signed = encoding & POINTER_SIGNED;

    if (width == POINTER_VARINT)
        return is_signed ? cfi_take_signed(cursor) : cursor_varint(cursor);
    if (width > POINTER_64) {
        cursor_set_error(cursor);
        return 0;
    }

    const size_t size = width == POINTER_WORD ? word_size : (size_t)2 << (width - POINTER_16);
    const uint64_t value = cursor_sized(cursor, size);

    return is_signed && size > 0 ? sign_extend(value, (unsigned)size * 8) : value;
}

uint64_t cfi_take_address(struct cursor *cursor, const struct cfi_section *section,
                          uint8_t encoding)
{
    const uint64_t here = (uint64_t)(cursor->at - (const uint8_t *)section->bytes.data);
    uint64_t value = take_encoded(cursor, section->word_size, encoding);

    if ((encoding & ~POINTER_FORMAT) == POINTER_RELATIVE)
        value += section->address + here;
    else if (encoding & ~POINTER_FORMAT)
        cursor_set_error(cursor);
    return section->word_size == 4 ? (uint32_t)value : value;
}

struct cfi_header {
    uint64_t target;
    struct span index; /* empty unless it is in the one encoding that linkers write */
};

static bool read_header(const struct cfi_section *section, struct cfi_header *header)
{
    struct cursor cursor = cursor_over(section->bytes, section->big_endian);
    const uint8_t version = cursor_u8(&cursor);
    const uint8_t target_encoding = cursor_u8(&cursor);
    const uint8_t count_encoding = cursor_u8(&cursor);
    const uint8_t index_encoding = cursor_u8(&cursor);

    *header = (struct cfi_header){0};
    if (cursor.overrun || version != 1)
        return false;
    header->target = cfi_take_address(&cursor, section, target_encoding);
    if (cursor.overrun)
        return false;
    if (count_encoding == POINTER_32 &&
        index_encoding == (POINTER_FROM_HEADER | POINTER_SIGNED | POINTER_32))
        header->index = cursor_bytes(&cursor, (uint64_t)cursor_u32(&cursor) * INDEX_PAIR_SIZE);
    return true;
}

bool cfi_header_target(const struct cfi_section *header, uint64_t *address)
{
    struct cfi_header fields;
    const bool is_sound = read_header(header, &fields);

    *address = fields.target;
    return is_sound;
}

/* False if there is no whole entry at that offset. */
static bool read_entry(const struct cfi_section *section, uint64_t offset, struct cfi_entry *entry)
{
    struct cursor cursor = cursor_over(section->bytes, section->big_endian);

    cursor_skip(&cursor, offset);

    const uint32_t short_length = cursor_u32(&cursor);
    const bool is_long = short_length == UINT32_MAX;
    const uint64_t length = is_long ? cursor_u64(&cursor) : short_length;
    const size_t id_offset = section->bytes.length - cursor.left;
    const size_t id_size = is_long && section->is_debug_frame ? 8 : 4;

    entry->body = cursor_over(cursor_bytes(&cursor, length), section->big_endian);
    entry->next = section->bytes.length - cursor.left;

    const uint64_t id = cursor_sized(&entry->body, id_size);

    entry->is_cie = id == (!section->is_debug_frame ? 0 : id_size == 8 ? UINT64_MAX : UINT32_MAX);
    entry->cie_offset = section->is_debug_frame ? id : id_offset - id;
    return !entry->body.overrun;
}

/* `letters` follow the 'z'. */
static bool read_augmentation(struct cursor data, struct span letters, size_t word_size,
                              struct cfi_cie *cie)
{
    for (size_t i = 0; i < letters.length; i++) {
        const char letter = letters.data[i];

        if (letter == 'R')
            cie->encoding = cursor_u8(&data);
        else if (letter == 'S')
            cie->is_signal_frame = true;
        else if (letter == 'L')
            cursor_u8(&data);
        else if (letter == 'P')
            take_encoded(&data, word_size, cursor_u8(&data));
        else if (letter != 'B' && letter != 'G')
            return false;
    }
    return !data.overrun;
}

static bool read_cie(const struct cfi_section *section, uint64_t offset, struct cfi_cie *cie)
{
    struct cfi_entry entry;

    if (!read_entry(section, offset, &entry) || !entry.is_cie)
        return false;

    struct cursor *body = &entry.body;
    const uint8_t version = cursor_u8(body);
    struct span letters =
        span_until_nul(span_of_bytes(body->at, (size_t)min_u64(body->left, AUGMENTATION_MAX)));

    cursor_skip(body, letters.length + 1 + (version >= 4 ? 2 : 0));
    *cie = (struct cfi_cie){.has_augmentation = span_take_prefix(&letters, "z")};
    cie->code_factor = cursor_varint(body);
    cie->data_factor = cfi_take_signed(body);
    cie->return_column = version == 1 ? cursor_u8(body) : cursor_varint(body);

    const struct span data = cie->has_augmentation ? cursor_counted(body) : (struct span){0};

    cie->instructions = cursor_bytes(body, body->left);
    return !body->overrun && (version == 1 || version == 3 || version == 4) &&
           read_augmentation(cursor_over(data, section->big_endian), letters, section->word_size,
                             cie);
}

/* The FDE's CIE is already in place. */
static bool read_fde(const struct cfi_section *section, struct cursor body, struct cfi_fde *fde)
{
    fde->start = cfi_take_address(&body, section, fde->cie.encoding);
    fde->end =
        add_saturating(fde->start, take_encoded(&body, section->word_size, fde->cie.encoding));
    if (fde->cie.has_augmentation)
        cursor_counted(&body);
    fde->instructions = cursor_bytes(&body, body.left);
    return !body.overrun;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct cfi_range *a = left;
    const struct cfi_range *b = right;

    return a->start != b->start ? compare_u64(a->start, b->start)
                                : compare_u64(a->offset, b->offset);
}

static bool is_terminator(const struct cfi_section *section, size_t offset)
{
    struct cursor cursor = cursor_over(span_after(section->bytes, offset), section->big_endian);

    return cursor.left == 0 || (cursor_u32(&cursor) == 0 && !cursor.overrun);
}

/*
 * In .debug_frame, the first function of a discarded section starts at 0. gold places the others
 * consecutively after it, so they may overlap code that was kept.
 */
struct discarded_runs {
    struct map ends; /* in units of the alignment, since the last CIE */
    ARRAY(struct cfi_range) followers;
};

static uint64_t aligned_key(uint64_t address)
{
    return (address + FUNCTION_ALIGNMENT - 1) / FUNCTION_ALIGNMENT;
}

static void add_range(struct cfi_table *table, struct discarded_runs *runs, struct cfi_range range)
{
    if (!table->section.is_debug_frame ||
        (range.start > 0 && map_get(&runs->ends, aligned_key(range.start)) == NONE)) {
        array_push(&table->ranges, range);
        return;
    }
    map_put(&runs->ends, aligned_key(range.end), 0);
    if (range.start > 0)
        array_push(&runs->followers, range);
}

/*
 * Sorts the table. An entry that follows a discarded one but overlaps no other may be real code,
 * and is kept.
 */
static void finish_ranges(struct cfi_table *table, struct discarded_runs *runs)
{
    const size_t certain = table->ranges.count;

    array_sort(&table->ranges, compare_ranges);
    for (size_t i = 0; i < runs->followers.count; i++) {
        const struct cfi_range range = runs->followers.items[i];
        const size_t below = sorted_count_up_to(table->ranges.items, certain, start, range.end - 1);

        if (below == 0 || table->ranges.items[below - 1].end <= range.start)
            array_push(&table->ranges, range);
    }
    if (table->ranges.count > certain)
        array_sort(&table->ranges, compare_ranges);
    map_free(&runs->ends);
    array_free(&runs->followers);
}

void cfi_table_read(struct cfi_table *table, const struct cfi_section *section)
{
    struct cfi_entry entry;
    struct cfi_fde fde = {0};
    uint64_t cie_offset = UINT64_MAX;
    bool has_cie = false;
    size_t offset = 0;
    struct discarded_runs runs = {0};

    *table = (struct cfi_table){.section = *section};
    for (; read_entry(section, offset, &entry); offset = entry.next) {
        if (entry.is_cie) {
            map_free(&runs.ends);
            continue;
        }
        if (entry.cie_offset != cie_offset)
            has_cie = read_cie(section, entry.cie_offset, &fde.cie);
        cie_offset = entry.cie_offset;
        if (!has_cie || !read_fde(section, entry.body, &fde))
            table->is_damaged = true;
        else if (fde.start < fde.end)
            add_range(table, &runs, (struct cfi_range){fde.start, fde.end, offset});
    }
    table->is_damaged |= !is_terminator(section, offset);
    finish_ranges(table, &runs);
}

/* The address at an offset in the index. */
static uint64_t indexed_address(const struct cfi_table *table, size_t offset)
{
    const uint32_t distance =
        load_u32((const uint8_t *)table->index.data + offset, table->section.big_endian);

    return table->index_base + sign_extend(distance, 32);
}

/* False unless the index is sorted, and points into the section. */
static bool divide_index(struct cfi_table *table)
{
    const struct cfi_section *section = &table->section;
    const size_t length = table->index.length;

    if (length == 0)
        return false;

    const uint64_t highest = indexed_address(table, length - INDEX_PAIR_SIZE);
    uint64_t previous = indexed_address(table, 0);

    table->index_ranges = key_ranges_of(previous, highest, length / INDEX_PAIR_SIZE);
    for (size_t at = 0; at < length; at += INDEX_PAIR_SIZE) {
        const uint64_t start = indexed_address(table, at);

        if (start < previous || start > highest ||
            indexed_address(table, at + 4) - section->address >= section->bytes.length)
            return false;
        key_ranges_add(&table->index_ranges, start);
        previous = start;
    }
    return true;
}

void cfi_table_read_indexed(struct cfi_table *table, const struct cfi_section *section,
                            const struct cfi_section *header)
{
    struct cfi_header fields;

    read_header(header, &fields);
    *table = (struct cfi_table){*section, fields.index, .index_base = header->address};
    if (!divide_index(table)) {
        key_ranges_free(&table->index_ranges);
        cfi_table_read(table, section);
    }
}

static bool read_fde_at(const struct cfi_section *section, uint64_t offset, struct cfi_fde *fde)
{
    struct cfi_entry entry;

    return read_entry(section, offset, &entry) && !entry.is_cie &&
           read_cie(section, entry.cie_offset, &fde->cie) && read_fde(section, entry.body, fde);
}

static enum cfi_result find_in_index(const struct cfi_table *table, uint64_t address,
                                     struct cfi_fde *fde)
{
    size_t first, end;

    key_ranges_find(&table->index_ranges, address, &first, &end);
    first -= first > 0;

    size_t at = first * INDEX_PAIR_SIZE;

    for (size_t count = end - first; count > 1; count -= count / 2) {
        const size_t middle = at + count / 2 * INDEX_PAIR_SIZE;

        at = indexed_address(table, middle) <= address ? middle : at;
    }
    /* An empty function may have the same start as the one after it. */
    for (const uint64_t start = indexed_address(table, at); start <= address;
         at -= INDEX_PAIR_SIZE) {
        if (!read_fde_at(&table->section, indexed_address(table, at + 4) - table->section.address,
                         fde) ||
            fde->start != start)
            return CFI_DAMAGED;
        if (address < fde->end)
            return CFI_FOUND;
        if (fde->end > start || at == 0 || indexed_address(table, at - INDEX_PAIR_SIZE) != start)
            break;
    }
    return CFI_ABSENT;
}

enum cfi_result cfi_table_find(const struct cfi_table *table, uint64_t address, struct cfi_fde *fde)
{
    if (table->index.length > 0)
        return find_in_index(table, address, fde);

    const struct cfi_range *ranges = table->ranges.items;
    const size_t count = sorted_count_up_to(ranges, table->ranges.count, start, address);

    if (count == 0 || address >= ranges[count - 1].end)
        return CFI_ABSENT;
    return read_fde_at(&table->section, ranges[count - 1].offset, fde) ? CFI_FOUND : CFI_DAMAGED;
}

void cfi_table_free(struct cfi_table *table)
{
    key_ranges_free(&table->index_ranges);
    array_free(&table->ranges);
}
