#include "formats/binary/elf/elf.h"

enum {
    CLASS_OFFSET = 4,
    BYTE_ORDER_OFFSET = 5,
    IDENTITY_SIZE = 16,
    LARGEST_HEADER_SIZE = 64,
    INDEX_IN_SECTION_0 = 0xffff,
};

bool elf_recognise(struct span start)
{
    return span_starts_with(start, "\177ELF");
}

bool elf_note_problem(struct elf *elf, uint64_t offset, const char *format, ...)
{
    va_list values;

    if (elf->problem)
        return false;
    va_start(values, format);

    char *text = format_string_from(format, values);

    va_end(values);
    elf->problem = format_string("offset %" PRIu64 ": %s", offset, text);
    free(text);
    return false;
}

bool elf_load(struct elf *elf, uint64_t offset, uint64_t size, const char *what, struct span *bytes)
{
    const uint64_t file_size = elf->in->size;

    if (offset > file_size || size > file_size - offset)
        return elf_note_problem(elf, offset,
                                "no room for %s (%" PRIu64 " bytes) in a file of %" PRIu64 " bytes",
                                what, size, file_size);
    if (size > SIZE_MAX / 2)
        return elf_note_problem(elf, offset, "no room for %s in this host's memory", what);

    void *memory = make_resident(reallocate(NULL, (size_t)size, 1), (size_t)size);

    array_push(&elf->loaded, memory);
    *bytes = span_of_bytes(memory, (size_t)size);
    if (input_read_at(elf->in, offset, memory, (size_t)size) < size)
        return elf_note_problem(elf, offset, "the file shrank while reading %s", what);
    return true;
}

static bool read_identity(struct elf *elf, struct span header)
{
    if (!elf_recognise(header))
        return elf_note_problem(elf, 0, "no ELF magic number");
    if (header.length < IDENTITY_SIZE)
        return elf_note_problem(elf, header.length, "the file ends inside its header");

    const unsigned width = (uint8_t)header.data[CLASS_OFFSET];
    const unsigned order = (uint8_t)header.data[BYTE_ORDER_OFFSET];

    if (width != 1 && width != 2)
        return elf_note_problem(elf, CLASS_OFFSET, "class %u is neither 32 nor 64 bits", width);
    if (order != 1 && order != 2)
        return elf_note_problem(elf, BYTE_ORDER_OFFSET,
                                "byte order %u is neither little- nor big-endian", order);
    elf->word_size = width == 1 ? 4 : 8;
    elf->big_endian = order == 2;
    return true;
}

static void read_table_shape(struct cursor *cursor, size_t header_size, struct elf_table *table)
{
    table->entry_size_offset = header_size - cursor->left;
    table->entry_size = cursor_u16(cursor);
    table->count = cursor_u16(cursor);
}

static bool read_header(struct elf *elf, struct elf_table *table)
{
    uint8_t bytes[LARGEST_HEADER_SIZE];
    const struct span header = span_of_bytes(bytes, input_read_at(elf->in, 0, bytes, sizeof bytes));

    if (!read_identity(elf, header))
        return false;

    struct cursor cursor = cursor_over(span_after(header, IDENTITY_SIZE), elf->big_endian);

    elf->type = cursor_u16(&cursor);
    elf->machine = cursor_u16(&cursor);
    cursor_skip(&cursor, 4 + elf->word_size); /* version, entry */
    elf->segment_table.offset = cursor_sized(&cursor, elf->word_size);
    table->offset = cursor_sized(&cursor, elf->word_size);
    cursor_skip(&cursor, 4 + 2); /* flags, own size */
    read_table_shape(&cursor, header.length, &elf->segment_table);
    read_table_shape(&cursor, header.length, table);
    elf->names_section = cursor_u16(&cursor);
    if (cursor.overrun)
        return elf_note_problem(elf, header.length, "the file ends inside its header");
    return true;
}

static struct elf_section parse_section(const struct elf *elf, struct span bytes, uint64_t offset)
{
    struct cursor cursor = cursor_over(bytes, elf->big_endian);
    struct elf_section section = {.header_offset = offset};

    section.name = cursor_u32(&cursor);
    section.type = cursor_u32(&cursor);
    section.flags = cursor_sized(&cursor, elf->word_size);
    section.address = cursor_sized(&cursor, elf->word_size);
    section.offset = cursor_sized(&cursor, elf->word_size);
    section.size = cursor_sized(&cursor, elf->word_size);
    section.link = cursor_u32(&cursor);
    section.info = cursor_u32(&cursor);
    cursor_skip(&cursor, elf->word_size); /* alignment */
    section.entry_size = cursor_sized(&cursor, elf->word_size);
    return section;
}

static bool read_sections(struct elf *elf, struct elf_table table)
{
    static const char what[] = "the section headers";
    const size_t least_size = 16 + 6 * elf->word_size;
    struct span bytes = {0};

    if (table.entry_size < least_size)
        return elf_note_problem(elf, table.entry_size_offset,
                                "section headers of %" PRIu64 " bytes, where %zu are expected",
                                table.entry_size, least_size);
    /* A count too large for the file's header is kept as the size of section 0. */
    if (table.count == 0) {
        if (!elf_load(elf, table.offset, table.entry_size, what, &bytes))
            return false;
        table.count = parse_section(elf, bytes, table.offset).size;
    }
    if (table.count >= NONE)
        return elf_note_problem(elf, table.offset, "a count of %" PRIu64 " sections", table.count);
    if (!elf_load(elf, table.offset, table.count * table.entry_size, what, &bytes))
        return false;
    for (size_t at = 0; at < bytes.length; at += (size_t)table.entry_size)
        array_push(&elf->sections, parse_section(elf, span_after(bytes, at), table.offset + at));
    if (elf->names_section == INDEX_IN_SECTION_0 && elf->sections.count > 0)
        elf->names_section = elf->sections.items[0].link;
    return true;
}

bool elf_open(struct elf *elf, const struct input *in)
{
    struct elf_table table = {0};

    *elf = (struct elf){.in = in};
    return read_header(elf, &table) && (table.offset == 0 || read_sections(elf, table));
}

void elf_close(struct elf *elf)
{
    for (size_t i = 0; i < elf->loaded.count; i++)
        free(elf->loaded.items[i]);
    array_free(&elf->loaded);
    array_free(&elf->sections);
    free(elf->problem);
    elf->problem = NULL;
}

uint32_t elf_find_section(const struct elf *elf, enum elf_section_type type)
{
    for (uint32_t i = 0; i < elf->sections.count; i++)
        if (elf->sections.items[i].type == (uint32_t)type)
            return i;
    return NONE;
}

bool elf_section_name(struct elf *elf, uint32_t index, struct span *name)
{
    const struct elf_section *section = &elf->sections.items[index];
    struct span names = {0};

    if (elf->names_section < elf->sections.count &&
        !elf_load_section(elf, elf->names_section, "the sections' names", &names))
        return false;

    struct cursor cursor = cursor_over(names, false);

    cursor_skip(&cursor, section->name);
    *name = cursor_string(&cursor);
    return !cursor.overrun ||
           elf_note_problem(elf, section->header_offset,
                            "the name of section %" PRIu32 " is not in the table of names", index);
}

uint32_t elf_find_named_section(struct elf *elf, const char *name)
{
    const struct span wanted = {name, strlen(name) + 1};
    struct span names;

    if (elf->names_section >= elf->sections.count ||
        !elf_load_section(elf, elf->names_section, "the sections' names", &names) || !names.data)
        return NONE;
    for (uint32_t i = 0; i < elf->sections.count; i++) {
        struct cursor cursor = cursor_over(names, false);

        cursor_skip(&cursor, elf->sections.items[i].name);
        if (span_equal(cursor_bytes(&cursor, wanted.length), wanted))
            return i;
    }
    return NONE;
}

bool elf_load_section(struct elf *elf, uint32_t index, const char *what, struct span *contents)
{
    struct elf_section *section = &elf->sections.items[index];

    *contents = section->contents;
    if (contents->data || section->type == ELF_SECTION_NO_BITS)
        return true;
    if (!elf_load(elf, section->offset, section->size, what, contents))
        return false;
    section->contents = *contents;
    return true;
}
